<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>stormglass.tests</groupId>
    <artifactId>shop</artifactId>
    <version>1-SNAPSHOT</version>
  </parent>
  <artifactId>model</artifactId>
</project>
