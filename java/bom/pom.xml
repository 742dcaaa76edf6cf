<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <!-- It has no parent, whose versions of Netty and JUnit would become its users'. -->
  <groupId>dev.tarn</groupId>
  <artifactId>tarn-bom</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <description>The versions of Tarn's libraries</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.tarn</groupId>
        <artifactId>tarn-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tarn</groupId>
        <artifactId>tarn-setup</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tarn</groupId>
        <artifactId>tarn-netty</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tarn</groupId>
        <artifactId>tarn-micrometer</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tarn</groupId>
        <artifactId>tarn-spring-boot</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tarn</groupId>
        <artifactId>tarn-arrow</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tarn</groupId>
        <artifactId>tarn-jetty</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>
</project>
