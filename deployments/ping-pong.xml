<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- Two scripts. The master sends ten requests of 1 MB; node-1 computes on each, and answers with 10 kB. -->
<platform version="4.1">
  <actor host="master" function="script">
    <argument value="repeat 10"/>
    <argument value="send requests 1MB"/>
    <argument value="recv answers"/>
    <argument value="end"/>
  </actor>
  <actor host="node-1" function="script">
    <argument value="repeat 10"/>
    <argument value="recv requests"/>
    <argument value="compute 500Mf"/>
    <argument value="send answers 10kB"/>
    <argument value="end"/>
  </actor>
</platform>
