<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.reliablestreams</groupId>
    <artifactId>reliable-streams-applications</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>kotlin</artifactId>
  <packaging>pom</packaging>
  <description>A shop in Kotlin, with its source in src. It is compiled once, and runs on both versions of Spring Boot.</description>

  <modules>
    <module>boot3</module>
    <module>boot4</module>
  </modules>

  <dependencies>
    <dependency>
      <groupId>org.jetbrains.kotlin</groupId>
      <artifactId>kotlin-reflect</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.kotlinx</groupId>
      <artifactId>kotlinx-coroutines-reactor</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-tracing</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework</groupId>
      <artifactId>spring-r2dbc</artifactId>
    </dependency>
    <dependency>
      <groupId>io.r2dbc</groupId>
      <artifactId>r2dbc-h2</artifactId>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <configuration>
            <testClassesDirectory>../boot3/target/test-classes</testClassesDirectory>
            <failIfNoTests>true</failIfNoTests>
          </configuration>
          <executions>
            <execution>
              <id>default-test</id>
              <configuration>
                <excludes>**/MissingLibrariesTest*</excludes>
              </configuration>
            </execution>
            <execution>
              <id>missing-libraries</id>
              <goals>
                <goal>test</goal>
              </goals>
              <configuration>
                <includes>**/MissingLibrariesTest.class</includes>
                <classpathDependencyExcludes>
                  <exclude>*:jackson-module-kotlin</exclude>
                  <exclude>org.jetbrains.kotlin:kotlin-reflect</exclude>
                  <exclude>org.jetbrains.kotlinx:*</exclude>
                </classpathDependencyExcludes>
              </configuration>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
