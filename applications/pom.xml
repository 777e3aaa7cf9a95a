<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.reliablestreams</groupId>
    <artifactId>reliable-streams-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>reliable-streams-applications</artifactId>
  <packaging>pom</packaging>
  <description>Applications that use the installed artifacts. scripts/test-applications builds and runs them.</description>

  <modules>
    <module>boot3</module>
    <module>jedis</module>
    <module>redisson</module>
    <module>second-server</module>
    <module>mixed-versions</module>
    <module>kotlin</module>
    <module>wrong-starter-on-boot3</module>
    <module>wrong-starter-on-boot4</module>
  </modules>

  <properties>
    <starter>reliable-streams-spring-boot-starter</starter>
    <maven.javadoc.skip>true</maven.javadoc.skip>
    <maven.source.skip>true</maven.source.skip>
    <!-- The main build checks the formatting of this folder. -->
    <spotless.check.skip>true</spotless.check.skip>
    <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.github.reliablestreams</groupId>
      <artifactId>${starter}</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-jdbc</artifactId>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
    </dependency>
    <dependency>
      <groupId>io.github.reliablestreams</groupId>
      <artifactId>reliable-streams-test</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-test</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <!-- Every application is the same shop. Its own folder has its dependencies and its tests. -->
    <sourceDirectory>../shop/src/main/java</sourceDirectory>
    <resources>
      <resource>
        <directory>../shop/src/main/resources</directory>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>add-test-source</goal>
            </goals>
            <configuration>
              <sources>../shop/src/test/java</sources>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
