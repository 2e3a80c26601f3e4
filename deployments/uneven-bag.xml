<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- Tasks of random sizes, which send results back. Each seed draws another bag. -->
<platform version="4.1">
  <actor host="master" function="master">
    <argument value="dynamic"/>
    <argument value="500"/>
    <argument value="lognormal(mean=4Gf, sd=3Gf)"/>
    <argument value="uniform(1MB, 3MB)"/>
    <argument value="result_bytes=100kB"/>
    <argument value="node-*"/>
  </actor>
  <actor host="node-*" function="slave" on_failure="RESTART"/>
</platform>
