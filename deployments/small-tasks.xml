<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- Many short tasks, for which latency weighs more than computing. It runs on any of the example platforms. -->
<platform version="4.1">
  <actor host="master" function="master">
    <argument value="1000"/>   <!-- tasks -->
    <argument value="400Mf"/>  <!-- the computing of each -->
    <argument value="10kB"/>   <!-- its input -->
  </actor>
  <actor host="node-*" function="slave" on_failure="RESTART"/>
</platform>
