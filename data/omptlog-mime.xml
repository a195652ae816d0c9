<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-omptlog">
    <comment>OpenMP trace</comment>
    <magic priority="80">
      <match type="string" offset="0" value="\x89TLOG\r\n\x1a"/>
    </magic>
    <glob pattern="*.tlog"/>
  </mime-type>
</mime-info>
