package dev.tarn.agent;

import static org.objectweb.asm.Opcodes.ASM9;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;

/** The classes and members that a class file names. A remapper is shown every one of them. */
final class References extends Remapper {
  /** A field or a method, by the binary name of the class in which the search for it starts. */
  record Member(String owner, String name, String descriptor) {}

  final Set<String> classes = new LinkedHashSet<>();
  final List<Member> members = new ArrayList<>();

  References(byte[] classFile) {
    super(ASM9);
    int skip = ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES;
    new ClassReader(classFile).accept(new ClassRemapper(new ClassWriter(0), this), skip);
  }

  @Override
  public String map(String internalName) {
    classes.add(internalName.replace('/', '.'));
    return internalName;
  }

  @Override
  public String mapMethodName(String owner, String name, String descriptor) {
    members.add(new Member(owner.replace('/', '.'), name, descriptor));
    return name;
  }

  @Override
  public String mapFieldName(String owner, String name, String descriptor) {
    return mapMethodName(owner, name, descriptor);
  }
}
