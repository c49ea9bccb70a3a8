<!-- The jars that tests/jvm/run installs. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>stormglass</groupId>
  <artifactId>jvm-tests</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.storm</groupId>
      <artifactId>storm-client</artifactId>
      <version>2.8.3</version>
    </dependency>
  </dependencies>
</project>
