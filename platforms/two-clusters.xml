<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- Two equal clusters of 16 processors, joined by a slower link: the setting of many studies of load sharing. -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <cluster id="east" prefix="east-" suffix="" radical="1-16" speed="1Gf" bw="1Gbps" lat="50us" router_id="east-gate"/>
    <cluster id="west" prefix="west-" suffix="" radical="1-16" speed="1Gf" bw="1Gbps" lat="50us" router_id="west-gate"/>
    <link id="wan" bandwidth="500Mbps" latency="2ms"/>
    <zoneRoute src="east" dst="west" gw_src="east-gate" gw_dst="west-gate">
      <link_ctn id="wan"/>
    </zoneRoute>
  </zone>
</platform>
