<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- A grid in the manner of the EasyGrid papers, for deployments/in-tree.dot and diamond.dot.
     A unit task (1 Gflop) takes 1 s or 2 s: the host's heterogeneity factor. A unit of data (1 MB) takes 1 s within a
     site and 2 s between the sites, without contention. Half a second after the start, a2 becomes three times slower. -->
<platform version="4.1">
  <config>
    <prop id="network/model" value="raw"/>
  </config>
  <zone id="grid" routing="Full">
    <host id="a1" speed="1Gf"><prop id="site" value="a"/></host>
    <host id="a2" speed="1Gf"><prop id="site" value="a"/></host>
    <host id="a3" speed="500Mf"><prop id="site" value="a"/></host>
    <host id="b1" speed="1Gf"><prop id="site" value="b"/></host>
    <host id="b2" speed="1Gf"><prop id="site" value="b"/></host>
    <host id="b3" speed="500Mf"><prop id="site" value="b"/></host>
    <link id="lan" bandwidth="1MBps" latency="0s" sharing_policy="FATPIPE"/>
    <link id="wan" bandwidth="500kBps" latency="0s" sharing_policy="FATPIPE"/>
    <trace id="slowdown" periodicity="-1">0.5 0.3333333333333333</trace>
    <trace_connect kind="SPEED" trace="slowdown" element="a2"/>
    <route src="a1" dst="a2"><link_ctn id="lan"/></route>
    <route src="a1" dst="a3"><link_ctn id="lan"/></route>
    <route src="a1" dst="b1"><link_ctn id="wan"/></route>
    <route src="a1" dst="b2"><link_ctn id="wan"/></route>
    <route src="a1" dst="b3"><link_ctn id="wan"/></route>
    <route src="a2" dst="a3"><link_ctn id="lan"/></route>
    <route src="a2" dst="b1"><link_ctn id="wan"/></route>
    <route src="a2" dst="b2"><link_ctn id="wan"/></route>
    <route src="a2" dst="b3"><link_ctn id="wan"/></route>
    <route src="a3" dst="b1"><link_ctn id="wan"/></route>
    <route src="a3" dst="b2"><link_ctn id="wan"/></route>
    <route src="a3" dst="b3"><link_ctn id="wan"/></route>
    <route src="b1" dst="b2"><link_ctn id="lan"/></route>
    <route src="b1" dst="b3"><link_ctn id="lan"/></route>
    <route src="b2" dst="b3"><link_ctn id="lan"/></route>
  </zone>
</platform>
