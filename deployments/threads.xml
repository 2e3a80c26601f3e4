<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- A threaded program whose client is on the host master. Each thread takes the cluster-wide lock ten times. -->
<platform version="4.1">
  <actor host="master" function="threads">
    <argument value="count=32"/>
    <argument value="serial_flops=2Gf"/>
    <argument value="parallel_flops=400Gf"/>  <!-- of all threads together -->
    <argument value="state_bytes=2MB"/>
    <argument value="sections=10"/>
    <argument value="section_flops=10Mf"/>
    <argument value="shared_bytes=500kB"/>
  </actor>
</platform>
