<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- A server, and 48 homes whose lines are slower up than down: DSL, cable and fibre.
     Coordinates are in milliseconds: two for the place on a map, and one for the peer's own line.
     Games send datagrams, so the model is `raw`, without the slow start that the default charges for TCP. -->
<platform version="4.1">
  <config>
    <prop id="network/model" value="raw"/>
  </config>
  <zone id="internet" routing="Vivaldi">
    <peer id="master" coordinates="0 0 1" speed="10Gf" bw_out="10Mbps" bw_in="100Mbps"/>
    <peer id="node-1" coordinates="-8 -6 12" speed="2Gf" bw_out="2Mbps" bw_in="16Mbps"/>
    <peer id="node-2" coordinates="-12 8 8" speed="2Gf" bw_out="10Mbps" bw_in="100Mbps"/>
    <peer id="node-3" coordinates="-3 0 2" speed="2Gf" bw_out="50Mbps" bw_in="300Mbps"/>
    <peer id="node-4" coordinates="-11 -13 12" speed="2Gf" bw_out="2Mbps" bw_in="16Mbps"/>
    <peer id="node-5" coordinates="-13 -15 8" speed="2Gf" bw_out="10Mbps" bw_in="100Mbps"/>
    <peer id="node-6" coordinates="-3 2 2" speed="2Gf" bw_out="50Mbps" bw_in="300Mbps"/>
    <peer id="node-7" coordinates="14 -6 12" speed="2Gf" bw_out="2Mbps" bw_in="16Mbps"/>
    <peer id="node-8" coordinates="10 9 8" speed="2Gf" bw_out="10Mbps" bw_in="100Mbps"/>
    <peer id="node-9" coordinates="-14 -8 2" speed="2Gf" bw_out="50Mbps" bw_in="300Mbps"/>
    <peer id="node-10" coordinates="1 2 12" speed="2Gf" bw_out="2Mbps" bw_in="16Mbps"/>
    <peer id="node-11" coordinates="-4 -7 8" speed="2Gf" bw_out="10Mbps" bw_in="100Mbps"/>
    <peer id="node-12" coordinates="9 -10 2" speed="2Gf" bw_out="50Mbps" bw_in="300Mbps"/>
    <peer id="node-13" coordinates="11 -12 12" speed="2Gf" bw_out="2Mbps" bw_in="16Mbps"/>
    <peer id="node-14" coordinates="-7 -9 8" speed="2Gf" bw_out="10Mbps" bw_in="100Mbps"/>
    <peer id="node-15" coordinates="15 14 2" speed="2Gf" bw_out="50Mbps" bw_in="300Mbps"/>
    <peer id="node-16" coordinates="-15 11 12" speed="2Gf" bw_out="2Mbps" bw_in="16Mbps"/>
    <peer id="node-17" coordinates="5 10 8" speed="2Gf" bw_out="10Mbps" bw_in="100Mbps"/>
    <peer id="node-18" coordinates="-7 10 2" speed="2Gf" bw_out="50Mbps" bw_in="300Mbps"/>
    <peer id="node-19" coordinates="-7 -9 12" speed="2Gf" bw_out="2Mbps" bw_in="16Mbps"/>
    <peer id="node-20" coordinates="-10 -6 8" speed="2Gf" bw_out="10Mbps" bw_in="100Mbps"/>
    <peer id="node-21" coordinates="-6 5 2" speed="2Gf" bw_out="50Mbps" bw_in="300Mbps"/>
    <peer id="node-22" coordinates="12 8 12" speed="2Gf" bw_out="2Mbps" bw_in="16Mbps"/>
    <peer id="node-23" coordinates="15 12 8" speed="2Gf" bw_out="10Mbps" bw_in="100Mbps"/>
    <peer id="node-24" coordinates="12 13 2" speed="2Gf" bw_out="50Mbps" bw_in="300Mbps"/>
    <peer id="node-25" coordinates="-4 -13 12" speed="2Gf" bw_out="2Mbps" bw_in="16Mbps"/>
    <peer id="node-26" coordinates="12 4 8" speed="2Gf" bw_out="10Mbps" bw_in="100Mbps"/>
    <peer id="node-27" coordinates="-5 6 2" speed="2Gf" bw_out="50Mbps" bw_in="300Mbps"/>
    <peer id="node-28" coordinates="-3 1 12" speed="2Gf" bw_out="2Mbps" bw_in="16Mbps"/>
    <peer id="node-29" coordinates="-8 -10 8" speed="2Gf" bw_out="10Mbps" bw_in="100Mbps"/>
    <peer id="node-30" coordinates="-8 0 2" speed="2Gf" bw_out="50Mbps" bw_in="300Mbps"/>
    <peer id="node-31" coordinates="-7 -13 12" speed="2Gf" bw_out="2Mbps" bw_in="16Mbps"/>
    <peer id="node-32" coordinates="15 14 8" speed="2Gf" bw_out="10Mbps" bw_in="100Mbps"/>
    <peer id="node-33" coordinates="11 12 2" speed="2Gf" bw_out="50Mbps" bw_in="300Mbps"/>
    <peer id="node-34" coordinates="15 2 12" speed="2Gf" bw_out="2Mbps" bw_in="16Mbps"/>
    <peer id="node-35" coordinates="11 -6 8" speed="2Gf" bw_out="10Mbps" bw_in="100Mbps"/>
    <peer id="node-36" coordinates="-15 14 2" speed="2Gf" bw_out="50Mbps" bw_in="300Mbps"/>
    <peer id="node-37" coordinates="-6 3 12" speed="2Gf" bw_out="2Mbps" bw_in="16Mbps"/>
    <peer id="node-38" coordinates="7 13 8" speed="2Gf" bw_out="10Mbps" bw_in="100Mbps"/>
    <peer id="node-39" coordinates="-6 12 2" speed="2Gf" bw_out="50Mbps" bw_in="300Mbps"/>
    <peer id="node-40" coordinates="9 1 12" speed="2Gf" bw_out="2Mbps" bw_in="16Mbps"/>
    <peer id="node-41" coordinates="-9 -2 8" speed="2Gf" bw_out="10Mbps" bw_in="100Mbps"/>
    <peer id="node-42" coordinates="-2 4 2" speed="2Gf" bw_out="50Mbps" bw_in="300Mbps"/>
    <peer id="node-43" coordinates="-6 -2 12" speed="2Gf" bw_out="2Mbps" bw_in="16Mbps"/>
    <peer id="node-44" coordinates="-1 -10 8" speed="2Gf" bw_out="10Mbps" bw_in="100Mbps"/>
    <peer id="node-45" coordinates="-8 -6 2" speed="2Gf" bw_out="50Mbps" bw_in="300Mbps"/>
    <peer id="node-46" coordinates="-7 11 12" speed="2Gf" bw_out="2Mbps" bw_in="16Mbps"/>
    <peer id="node-47" coordinates="10 -14 8" speed="2Gf" bw_out="10Mbps" bw_in="100Mbps"/>
    <peer id="node-48" coordinates="-13 -14 2" speed="2Gf" bw_out="50Mbps" bw_in="300Mbps"/>
  </zone>
</platform>
