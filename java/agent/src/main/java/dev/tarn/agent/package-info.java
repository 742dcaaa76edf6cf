/**
 * The Java agent. Nothing here is for applications to call.
 *
 * <p>A <em>copy</em> is one Netty: its classes under one package prefix, in one class loader. The
 * <em>adapter</em> is tarn-netty, which is defined anew for each copy.
 *
 * <pre>
 * Agent          checks the settings and installs the Transformer
 * Transformer    as Netty loads, applies AllocatorPatch and PipelinePatch
 * Hook           is what the patched code calls, and finds the NettyCopy
 * NettyCopy      loads the adapter (AdapterLoader), checks it (Linkage), bounds the heap (Limit)
 * </pre>
 *
 * <p>The package is compiled for Java 17. Only the classes that {@code Agent} reaches after its
 * platform check may touch tarn-core, which is compiled for 25.
 */
@NullMarked
package dev.tarn.agent;

import org.jspecify.annotations.NullMarked;
