<?xml version="1.0" encoding="utf-8"?>
<DotNetCliTool Version="2">
  <Commands><Command Name="jitgate" EntryPoint="@ENTRY_POINT@" Runner="@RUNNER@" /></Commands>
</DotNetCliTool>
