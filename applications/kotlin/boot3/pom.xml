<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.reliablestreams</groupId>
    <artifactId>kotlin</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>kotlin-boot3</artifactId>
  <description>Compiles the Kotlin shop, and runs it on Spring Boot 3.5.</description>

  <properties>
    <spring-boot.version>${spring-boot3.version}</spring-boot.version>
    <starter>reliable-streams-spring-boot3-starter</starter>
    <!-- The daemon would outlive the build. -->
    <kotlin.compiler.daemon>false</kotlin.compiler.daemon>
  </properties>

  <dependencies>
    <dependency>
      <groupId>com.fasterxml.jackson.module</groupId>
      <artifactId>jackson-module-kotlin</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.jetbrains.kotlin</groupId>
        <artifactId>kotlin-maven-plugin</artifactId>
        <version>2.2.21</version>
        <executions>
          <execution>
            <goals>
              <goal>test-compile</goal>
            </goals>
            <configuration>
              <sourceDirs>
                <dir>../src</dir>
              </sourceDirs>
              <!-- Spring Boot 3.5 has Kotlin 1.9's libraries, which read nothing newer than this. -->
              <languageVersion>2.0</languageVersion>
              <apiVersion>1.9</apiVersion>
              <jvmTarget>17</jvmTarget>
              <javaParameters>true</javaParameters>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
