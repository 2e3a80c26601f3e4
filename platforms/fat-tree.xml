<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- Sixteen nodes on a fat tree of two levels: four switches of four nodes each, under two core switches.
     Each lower switch has half as many cables going up as down. The master reaches the tree at node-1. -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <zone id="front" routing="Full">
      <host id="master" speed="1Gf"/>
    </zone>

    <!-- topo_parameters: levels; children per switch; parents per node; parallel cables. -->
    <cluster id="tree" prefix="node-" radical="1-16" suffix="" speed="2Gf" bw="1Gbps" lat="20us"
             topology="FAT_TREE" topo_parameters="2;4,4;1,2;1,1" loopback_bw="10GBps" loopback_lat="0s"/>

    <link id="front-link" bandwidth="10Gbps" latency="50us" sharing_policy="SPLITDUPLEX"/>

    <zoneRoute src="front" dst="tree" gw_src="master" gw_dst="node-1">
      <link_ctn id="front-link" direction="UP"/>
    </zoneRoute>
  </zone>
</platform>
