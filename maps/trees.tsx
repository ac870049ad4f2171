<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="trees" tilewidth="80" tileheight="80" tilecount="12" columns="6">
 <tileoffset x="-8" y="8"/>
 <image source="trees.png" width="480" height="160"/>
</tileset>
