<!-- Storm's own settings would print hundreds of lines for each Kafka client. -->
<Configuration>
  <Appenders>
    <Console name="console">
      <PatternLayout pattern="%d{HH:mm:ss.SSS} %level %logger{1} - %msg%n"/>
    </Console>
  </Appenders>
  <Loggers>
    <Root level="warn">
      <AppenderRef ref="console"/>
    </Root>
  </Loggers>
</Configuration>
