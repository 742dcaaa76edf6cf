<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.tarn</groupId>
    <artifactId>tarn-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>tarn-core</artifactId>
  <description>Native heaps, buffers and arenas</description>

  <properties>
    <native.build>${project.build.directory}/native</native.build>
    <skipTests>${maven.test.skip}</skipTests>
    <maven.test.skip>false</maven.test.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>${native.build}/lib</directory>
        <targetPath>dev/tarn/internal</targetPath>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <configuration>
          <workingDirectory>${project.basedir}/../..</workingDirectory>
        </configuration>
        <executions>
          <execution>
            <id>check-bindings</id>
            <phase>generate-sources</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>cmake</executable>
              <commandlineArgs>-P native/cmake/bindings.cmake</commandlineArgs>
            </configuration>
          </execution>
          <execution>
            <id>configure-native</id>
            <phase>generate-resources</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>cmake</executable>
              <commandlineArgs>-S . -B "${native.build}" --log-level=WARNING</commandlineArgs>
            </configuration>
          </execution>
          <execution>
            <id>build-native</id>
            <phase>generate-resources</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>cmake</executable>
              <commandlineArgs>--build "${native.build}" --parallel 4 --target tarn</commandlineArgs>
            </configuration>
          </execution>
          <execution>
            <id>build-native-tests</id>
            <phase>test-compile</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>cmake</executable>
              <commandlineArgs>--build "${native.build}" --parallel 4</commandlineArgs>
              <skip>${skipTests}</skip>
            </configuration>
          </execution>
          <execution>
            <id>test-native</id>
            <phase>test</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>ctest</executable>
              <commandlineArgs>--test-dir "${native.build}" --output-on-failure</commandlineArgs>
              <skip>${skipTests}</skip>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <!-- The other modules' tests share this one's helpers. -->
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <phase>test-compile</phase>
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <skip>false</skip>
              <includes>
                <include>dev/tarn/testing/**</include>
              </includes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
