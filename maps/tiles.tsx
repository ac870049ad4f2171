<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="tiles" tilewidth="32" tileheight="32" tilecount="1088" columns="32">
 <image source="tiles.png" width="1024" height="1088"/>
 <tile id="136"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="139"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="140"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="141"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="142"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="143"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="148"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="149"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="150"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="151"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="156"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="157"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="158"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="159"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="162"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="163"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="164"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="167"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="168"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="169"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="170"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="171"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="172"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="173"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="174"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="175"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="176"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="177"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="178"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="180"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="186"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="187"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="189"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="194"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="195"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="196"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="197"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="203"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="204"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="205"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="206"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="213"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="214"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="215"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="220"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="221"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="222"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="225"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="226"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="227"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="228"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="229"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="230"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="231"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="232"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="233"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="234"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="235"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="236"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="237"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="238"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="240"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="247"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="248"><properties><property name="speed" type="float" value="1.25"/><property name="terrain" value="road"/></properties></tile>
 <tile id="251"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="252"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="253"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="261"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="262"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="263"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="264"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="265"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="266"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="267"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="268"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="269"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="270"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="271"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="272"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="280"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="281"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="282"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="283"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="284"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="285"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="286"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="287"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="288"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="289"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="298"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="302"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="303"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="304"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="305"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="306"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="307"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="312"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="313"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="316"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="317"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="318"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="319"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="323"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="324"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="325"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="326"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="327"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="328"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="329"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="330"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="331"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="332"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="333"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="334"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="335"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="336"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="337"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="338"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="339"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="340"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="343"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="344"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="353"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="354"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="355"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="358"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="359"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="360"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="361"><properties><property name="speed" type="float" value="0.5"/><property name="terrain" value="swamp"/></properties></tile>
 <tile id="366"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="374"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="375"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="376"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="377"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="378"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="379"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="380"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="381"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="382"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="391"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="392"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="393"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="394"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="395"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="403"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="407"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="408"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="409"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="410"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="411"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="412"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="413"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="419"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="420"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="421"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="422"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="423"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="427"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="428"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="429"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="430"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="431"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="432"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="433"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="434"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="435"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="436"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="437"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="438"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="439"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="440"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="441"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="442"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="443"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="444"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="445"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="446"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="449"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="450"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="451"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="460"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="463"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="464"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="465"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="466"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="467"><animation><frame tileid="467" duration="200"/><frame tileid="468" duration="200"/><frame tileid="469" duration="200"/><frame tileid="470" duration="200"/><frame tileid="471" duration="200"/><frame tileid="472" duration="200"/><frame tileid="473" duration="200"/><frame tileid="474" duration="200"/></animation></tile>
 <tile id="475"><animation><frame tileid="475" duration="200"/><frame tileid="476" duration="200"/><frame tileid="477" duration="200"/><frame tileid="478" duration="200"/><frame tileid="479" duration="200"/><frame tileid="480" duration="200"/><frame tileid="481" duration="200"/><frame tileid="482" duration="200"/></animation></tile>
 <tile id="483"><animation><frame tileid="483" duration="200"/><frame tileid="484" duration="200"/><frame tileid="485" duration="200"/><frame tileid="486" duration="200"/><frame tileid="487" duration="200"/><frame tileid="488" duration="200"/><frame tileid="489" duration="200"/><frame tileid="490" duration="200"/></animation></tile>
 <tile id="620"><properties><property name="collides" type="bool" value="true"/></properties><animation><frame tileid="620" duration="140"/><frame tileid="621" duration="140"/><frame tileid="622" duration="140"/><frame tileid="623" duration="140"/></animation></tile>
 <tile id="624"><properties><property name="collides" type="bool" value="true"/></properties><animation><frame tileid="624" duration="140"/><frame tileid="625" duration="140"/><frame tileid="626" duration="140"/><frame tileid="627" duration="140"/></animation></tile>
 <tile id="628"><properties><property name="collides" type="bool" value="true"/></properties><animation><frame tileid="628" duration="140"/><frame tileid="629" duration="140"/><frame tileid="630" duration="140"/><frame tileid="631" duration="140"/></animation></tile>
 <tile id="632"><properties><property name="collides" type="bool" value="true"/></properties><animation><frame tileid="632" duration="140"/><frame tileid="633" duration="140"/><frame tileid="634" duration="140"/><frame tileid="635" duration="140"/></animation></tile>
 <tile id="636"><properties><property name="collides" type="bool" value="true"/></properties><animation><frame tileid="636" duration="140"/><frame tileid="637" duration="140"/><frame tileid="638" duration="140"/><frame tileid="639" duration="140"/></animation></tile>
 <tile id="640"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="641"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="642"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="643"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="644"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="645"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="646"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="647"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="648"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="649"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="650"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="651"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="652"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="653"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="654"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="655"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="656"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="657"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="658"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="659"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="660"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="661"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="662"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="663"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="664"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="665"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="666"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="667"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="668"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="669"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="670"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="671"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="672"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="673"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="674"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="675"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="676"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="677"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="678"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="679"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="680"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="681"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="682"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="683"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="684"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="685"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="686"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="687"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="688"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="689"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="690"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="691"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="692"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="693"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="694"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="695"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="696"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="697"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="698"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="699"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="700"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="701"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="702"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="703"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="704"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="705"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="706"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="707"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="708"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="709"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="710"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="711"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="712"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="713"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="714"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="715"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="716"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="717"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="718"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="719"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="720"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="721"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="722"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="723"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="724"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="725"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="726"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="727"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="728"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="729"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="730"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="731"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="732"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="733"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="734"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="735"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="736"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="737"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="738"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="739"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="740"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="741"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="742"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="743"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="744"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="745"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="746"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="747"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="748"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="749"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="750"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="751"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="752"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="753"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="754"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="755"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="756"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="758"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="759"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="760"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="761"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="762"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="763"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="764"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="768"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="769"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="770"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="773"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="774"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="775"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="776"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="777"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="780"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="781"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="782"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="784"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="785"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="786"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="787"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="788"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="789"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="790"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="791"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="792"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="794"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="798"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="799"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="801"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="806"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="807"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="808"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="809"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="810"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="811"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="812"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="813"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="818"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="819"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="820"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="821"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="822"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="823"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="831"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="832"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="833"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="834"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="835"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="836"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="837"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="840"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="841"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="842"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="843"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="845"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="846"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="847"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="848"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="849"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="850"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="851"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="852"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="853"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="854"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="855"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="856"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="857"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="859"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="866"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="868"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="869"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="870"><animation><frame tileid="870" duration="240"/><frame tileid="871" duration="240"/><frame tileid="872" duration="240"/><frame tileid="873" duration="240"/><frame tileid="874" duration="240"/><frame tileid="875" duration="240"/></animation></tile>
 <tile id="876"><animation><frame tileid="876" duration="320"/><frame tileid="877" duration="320"/><frame tileid="878" duration="320"/><frame tileid="879" duration="320"/></animation></tile>
 <tile id="880"><animation><frame tileid="880" duration="320"/><frame tileid="881" duration="320"/><frame tileid="882" duration="320"/><frame tileid="883" duration="320"/></animation></tile>
 <tile id="895"><animation><frame tileid="895" duration="380"/><frame tileid="896" duration="380"/><frame tileid="897" duration="380"/><frame tileid="898" duration="380"/></animation></tile>
 <tile id="899"><animation><frame tileid="899" duration="380"/><frame tileid="900" duration="380"/><frame tileid="901" duration="380"/><frame tileid="902" duration="380"/></animation></tile>
 <tile id="904"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="905"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="906"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="907"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="909"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="910"><properties><property name="collides" type="bool" value="true"/></properties><animation><frame tileid="910" duration="150"/><frame tileid="911" duration="150"/><frame tileid="912" duration="150"/><frame tileid="913" duration="150"/></animation></tile>
 <tile id="914"><properties><property name="collides" type="bool" value="true"/></properties><animation><frame tileid="914" duration="150"/><frame tileid="915" duration="150"/><frame tileid="916" duration="150"/><frame tileid="917" duration="150"/></animation></tile>
 <tile id="918"><properties><property name="collides" type="bool" value="true"/></properties><animation><frame tileid="918" duration="150"/><frame tileid="919" duration="150"/><frame tileid="920" duration="150"/><frame tileid="921" duration="150"/></animation></tile>
 <tile id="922"><properties><property name="collides" type="bool" value="true"/></properties><animation><frame tileid="922" duration="150"/><frame tileid="923" duration="150"/><frame tileid="924" duration="150"/><frame tileid="925" duration="150"/></animation></tile>
 <tile id="926"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="927"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="928"><properties><property name="collides" type="bool" value="true"/></properties><animation><frame tileid="928" duration="150"/><frame tileid="929" duration="150"/><frame tileid="930" duration="150"/><frame tileid="931" duration="150"/></animation></tile>
 <tile id="932"><properties><property name="collides" type="bool" value="true"/></properties><animation><frame tileid="932" duration="150"/><frame tileid="933" duration="150"/><frame tileid="934" duration="150"/><frame tileid="935" duration="150"/></animation></tile>
 <tile id="936"><properties><property name="collides" type="bool" value="true"/></properties><animation><frame tileid="936" duration="150"/><frame tileid="937" duration="150"/><frame tileid="938" duration="150"/><frame tileid="939" duration="150"/></animation></tile>
 <tile id="940"><properties><property name="collides" type="bool" value="true"/></properties><animation><frame tileid="940" duration="150"/><frame tileid="941" duration="150"/><frame tileid="942" duration="150"/><frame tileid="943" duration="150"/></animation></tile>
 <tile id="944"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="945"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="946"><properties><property name="collides" type="bool" value="true"/></properties><animation><frame tileid="946" duration="150"/><frame tileid="947" duration="150"/><frame tileid="948" duration="150"/><frame tileid="949" duration="150"/></animation></tile>
 <tile id="950"><properties><property name="collides" type="bool" value="true"/></properties><animation><frame tileid="950" duration="150"/><frame tileid="951" duration="150"/><frame tileid="952" duration="150"/><frame tileid="953" duration="150"/></animation></tile>
 <tile id="954"><properties><property name="collides" type="bool" value="true"/></properties><animation><frame tileid="954" duration="150"/><frame tileid="955" duration="150"/><frame tileid="956" duration="150"/><frame tileid="957" duration="150"/></animation></tile>
 <tile id="958"><properties><property name="collides" type="bool" value="true"/></properties><animation><frame tileid="958" duration="150"/><frame tileid="959" duration="150"/><frame tileid="960" duration="150"/><frame tileid="961" duration="150"/></animation></tile>
 <tile id="962"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="963"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="964"><properties><property name="collides" type="bool" value="true"/></properties><animation><frame tileid="964" duration="150"/><frame tileid="965" duration="150"/><frame tileid="966" duration="150"/><frame tileid="967" duration="150"/></animation></tile>
 <tile id="968"><properties><property name="collides" type="bool" value="true"/></properties><animation><frame tileid="968" duration="150"/><frame tileid="969" duration="150"/><frame tileid="970" duration="150"/><frame tileid="971" duration="150"/></animation></tile>
 <tile id="972"><properties><property name="collides" type="bool" value="true"/></properties><animation><frame tileid="972" duration="150"/><frame tileid="973" duration="150"/><frame tileid="974" duration="150"/><frame tileid="975" duration="150"/></animation></tile>
 <tile id="976"><properties><property name="collides" type="bool" value="true"/></properties><animation><frame tileid="976" duration="150"/><frame tileid="977" duration="150"/><frame tileid="978" duration="150"/><frame tileid="979" duration="150"/></animation></tile>
 <tile id="980"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="982"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="983"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="984"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="985"><properties><property name="collides" type="bool" value="true"/></properties></tile>
</tileset>
