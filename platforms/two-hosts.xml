<?xml version="1.0"?>
<!-- Two hosts whose links are faster one way than the other, in the spelling of SimGrid 3.1.
     Speeds are in flop/s, bandwidths in byte/s and latencies in seconds. In this version a route goes one way only. -->
<platform_description version="1">
  <cpu name="master" power="100000000"/>
  <cpu name="node-1" power="1000000000"/>

  <network_link name="master-out" bandwidth="50000000" latency="0.0001"/>
  <network_link name="master-in" bandwidth="10000000" latency="0.002"/>
  <network_link name="node-out" bandwidth="2500000" latency="0.005"/>
  <network_link name="node-in" bandwidth="12500000" latency="0.0005"/>

  <route src="master" dst="node-1"><route_element name="master-out"/><route_element name="node-in"/></route>
  <route src="node-1" dst="master"><route_element name="node-out"/><route_element name="master-in"/></route>
</platform_description>
