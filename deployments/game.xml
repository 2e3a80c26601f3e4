<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- A multiplayer game whose server is on the host master, with the players dealt round all other hosts. -->
<platform version="4.1">
  <actor host="master" function="game">
    <argument value="players=96"/>
    <argument value="seconds=2"/>
    <argument value="rate=10"/>       <!-- updates per player and second -->
    <argument value="neighbours=8"/>  <!-- players who see each, on average -->
    <argument value="bytes=200"/>
  </actor>
</platform>
