<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- A master with a bag of equal tasks, and a slave on every node. It runs on any of the example platforms. -->
<platform version="4.1">
  <actor host="master" function="master">
    <argument value="1000"/>  <!-- tasks -->
    <argument value="4Gf"/>   <!-- the computing of each -->
    <argument value="2MB"/>   <!-- its input -->
  </actor>
  <actor host="node-*" function="slave" on_failure="RESTART"/>
</platform>
