<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- The machine of deployments/heft-2002.json and peft-2014.json: n bytes take n seconds between any two hosts,
     however many transfers run at once. -->
<platform version="4.1">
  <config>
    <prop id="network/model" value="raw"/>
  </config>
  <zone id="three-processors" routing="Full">
    <host id="P1" speed="1f"/>
    <host id="P2" speed="1f"/>
    <host id="P3" speed="1f"/>
    <link id="P1-P2" bandwidth="1Bps" latency="0s" sharing_policy="FATPIPE"/>
    <link id="P1-P3" bandwidth="1Bps" latency="0s" sharing_policy="FATPIPE"/>
    <link id="P2-P3" bandwidth="1Bps" latency="0s" sharing_policy="FATPIPE"/>
    <route src="P1" dst="P2" symmetrical="YES"><link_ctn id="P1-P2"/></route>
    <route src="P1" dst="P3" symmetrical="YES"><link_ctn id="P1-P3"/></route>
    <route src="P2" dst="P3" symmetrical="YES"><link_ctn id="P2-P3"/></route>
  </zone>
</platform>
