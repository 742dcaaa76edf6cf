<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.tarn</groupId>
    <artifactId>tarn-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../../pom.xml</relativePath>
  </parent>
  <artifactId>tarn-agent-tests</artifactId>
  <packaging>pom</packaging>
  <description>Real products, unchanged, under the agent</description>

  <modules>
    <module>traffic</module>
    <module>boot3</module>
    <module>boot4</module>
    <module>vertx</module>
    <module>grpc</module>
    <module>lettuce</module>
    <module>micronaut</module>
    <module>artemis</module>
    <module>arrow</module>
    <module>codecs</module>
    <!-- Last: it starts what the others build, and must not share their class paths. -->
    <module>checks</module>
  </modules>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.javadoc.skip>true</maven.javadoc.skip>
  </properties>

  <build>
    <finalName>app</finalName>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <configuration>
            <includeScope>runtime</includeScope>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/classpath</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
