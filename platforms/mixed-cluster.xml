<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- A cluster bought over the years: slow and fast nodes with 1 to 8 cores, on one switch.
     The two oldest nodes are still on Fast Ethernet. -->
<platform version="4.1">
  <zone id="cluster" routing="Cluster">
    <host id="master" speed="1Gf"/>
    <host id="node-1" speed="1Gf"/>
    <host id="node-2" speed="1Gf"/>
    <host id="node-3" speed="2Gf" core="2"/>
    <host id="node-4" speed="2Gf" core="2"/>
    <host id="node-5" speed="2Gf" core="4"/>
    <host id="node-6" speed="4Gf" core="4"/>
    <host id="node-7" speed="4Gf" core="8"/>
    <host id="node-8" speed="8Gf" core="8"/>

    <link id="master" bandwidth="1Gbps" latency="50us" sharing_policy="SPLITDUPLEX"/>
    <link id="node-1" bandwidth="100Mbps" latency="50us" sharing_policy="SPLITDUPLEX"/>
    <link id="node-2" bandwidth="100Mbps" latency="50us" sharing_policy="SPLITDUPLEX"/>
    <link id="node-3" bandwidth="1Gbps" latency="50us" sharing_policy="SPLITDUPLEX"/>
    <link id="node-4" bandwidth="1Gbps" latency="50us" sharing_policy="SPLITDUPLEX"/>
    <link id="node-5" bandwidth="1Gbps" latency="50us" sharing_policy="SPLITDUPLEX"/>
    <link id="node-6" bandwidth="1Gbps" latency="50us" sharing_policy="SPLITDUPLEX"/>
    <link id="node-7" bandwidth="1Gbps" latency="50us" sharing_policy="SPLITDUPLEX"/>
    <link id="node-8" bandwidth="1Gbps" latency="50us" sharing_policy="SPLITDUPLEX"/>
    <backbone id="switch" bandwidth="10Gbps" latency="5us"/>

    <host_link id="master" up="master_UP" down="master_DOWN"/>
    <host_link id="node-1" up="node-1_UP" down="node-1_DOWN"/>
    <host_link id="node-2" up="node-2_UP" down="node-2_DOWN"/>
    <host_link id="node-3" up="node-3_UP" down="node-3_DOWN"/>
    <host_link id="node-4" up="node-4_UP" down="node-4_DOWN"/>
    <host_link id="node-5" up="node-5_UP" down="node-5_DOWN"/>
    <host_link id="node-6" up="node-6_UP" down="node-6_DOWN"/>
    <host_link id="node-7" up="node-7_UP" down="node-7_DOWN"/>
    <host_link id="node-8" up="node-8_UP" down="node-8_DOWN"/>
  </zone>
</platform>
