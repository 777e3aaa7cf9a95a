<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%level %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <!-- The benchmark's server persists nothing, on purpose. -->
  <logger name="io.github.reliablestreams.internal.durability.ServerCheck" level="error"/>
  <root level="warn">
    <appender-ref ref="console"/>
  </root>
</configuration>
