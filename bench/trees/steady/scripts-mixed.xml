<root BTCPP_format="4" main_tree_to_execute="Main">
<BehaviorTree ID="Main">
<Sequence><Script code="speed:=1; limit:=2.5; count:=0; is_blocked:=0; mode:='auto'; x:=0.5; y:=2"/><ReactiveSequence>
<ScriptCondition code="!(speed > 3) || mode != 'dock'"/><Script code="count += 1" _skipIf="speed == 9"/>
<ScriptCondition code="(x - 1.5) * (x - 1.5) + y * y &lt; 9"/><Script code="error := limit - speed"/>
<ScriptCondition code="speed + limit * 2 - 1 >= -50"/><Script code="gain := speed > 2 ? 0.5 : 1"/>
<ScriptCondition code="(speed > 0 ? limit : 2) == limit"/><Script code="label := mode .. '_1'" _skipIf="speed == 12"/>
<ScriptCondition code="!is_blocked"/><Script code="offset := -x; total := offset + y"/>
<ScriptCondition code="0 &lt; speed &lt; 10"/><Script code="count += 1"/>
<ScriptCondition code="mode == 'auto' &amp;&amp; limit > speed &amp;&amp; !is_blocked"/><Script code="error := limit - speed" _skipIf="speed == 15"/>
<ScriptCondition code="!(speed > 3) || mode != 'dock'"/><Script code="gain := speed > 2 ? 0.5 : 1"/>
<ScriptCondition code="(x - 1.5) * (x - 1.5) + y * y &lt; 9"/><Script code="label := mode .. '_1'"/>
<ScriptCondition code="speed + limit * 2 - 1 >= -50"/><Script code="offset := -x; total := offset + y" _skipIf="speed == 18"/>
<ScriptCondition code="(speed > 0 ? limit : 2) == limit"/><Script code="count += 1"/>
<ScriptCondition code="!is_blocked"/><Script code="error := limit - speed"/>
<ScriptCondition code="0 &lt; speed &lt; 10"/><Script code="gain := speed > 2 ? 0.5 : 1" _skipIf="speed == 21"/>
<ScriptCondition code="mode == 'auto' &amp;&amp; limit > speed &amp;&amp; !is_blocked"/><Script code="label := mode .. '_1'"/>
<ScriptCondition code="!(speed > 3) || mode != 'dock'"/><Script code="offset := -x; total := offset + y"/>
<ScriptCondition code="(x - 1.5) * (x - 1.5) + y * y &lt; 9"/><Script code="count += 1" _skipIf="speed == 24"/>
<ScriptCondition code="speed + limit * 2 - 1 >= -50"/><Script code="error := limit - speed"/>
<ScriptCondition code="(speed > 0 ? limit : 2) == limit"/><Script code="gain := speed > 2 ? 0.5 : 1"/>
<ScriptCondition code="!is_blocked"/><Script code="label := mode .. '_1'" _skipIf="speed == 27"/>
<ScriptCondition code="0 &lt; speed &lt; 10"/><Script code="offset := -x; total := offset + y"/>
<ScriptCondition code="mode == 'auto' &amp;&amp; limit > speed &amp;&amp; !is_blocked"/><Script code="count += 1"/>
<ScriptCondition code="!(speed > 3) || mode != 'dock'"/><Script code="error := limit - speed" _skipIf="speed == 30"/>
<ScriptCondition code="(x - 1.5) * (x - 1.5) + y * y &lt; 9"/><Script code="gain := speed > 2 ? 0.5 : 1"/>
<ScriptCondition code="speed + limit * 2 - 1 >= -50"/><Script code="label := mode .. '_1'"/>
<ScriptCondition code="(speed > 0 ? limit : 2) == limit"/><Script code="offset := -x; total := offset + y" _skipIf="speed == 33"/>
<ScriptCondition code="!is_blocked"/><Script code="count += 1"/>
<ScriptCondition code="0 &lt; speed &lt; 10"/><Script code="error := limit - speed"/>
<ScriptCondition code="mode == 'auto' &amp;&amp; limit > speed &amp;&amp; !is_blocked"/><Script code="gain := speed > 2 ? 0.5 : 1" _skipIf="speed == 36"/>
<ScriptCondition code="!(speed > 3) || mode != 'dock'"/><Script code="label := mode .. '_1'"/>
<ScriptCondition code="(x - 1.5) * (x - 1.5) + y * y &lt; 9"/><Script code="offset := -x; total := offset + y"/>
<ScriptCondition code="speed + limit * 2 - 1 >= -50"/><Script code="count += 1" _skipIf="speed == 39"/>
<ScriptCondition code="(speed > 0 ? limit : 2) == limit"/><Script code="error := limit - speed"/>
<ScriptCondition code="!is_blocked"/><Script code="gain := speed > 2 ? 0.5 : 1"/>
<ScriptCondition code="0 &lt; speed &lt; 10"/><Script code="label := mode .. '_1'" _skipIf="speed == 42"/>
<ScriptCondition code="mode == 'auto' &amp;&amp; limit > speed &amp;&amp; !is_blocked"/><Script code="offset := -x; total := offset + y"/>
<ScriptCondition code="!(speed > 3) || mode != 'dock'"/><Script code="count += 1"/>
<ScriptCondition code="(x - 1.5) * (x - 1.5) + y * y &lt; 9"/><Script code="error := limit - speed" _skipIf="speed == 45"/>
<ScriptCondition code="speed + limit * 2 - 1 >= -50"/><Script code="gain := speed > 2 ? 0.5 : 1"/>
<ScriptCondition code="(speed > 0 ? limit : 2) == limit"/><Script code="label := mode .. '_1'"/>
<ScriptCondition code="!is_blocked"/><Script code="offset := -x; total := offset + y" _skipIf="speed == 48"/>
<ScriptCondition code="0 &lt; speed &lt; 10"/><Script code="count += 1"/>
<ScriptCondition code="mode == 'auto' &amp;&amp; limit > speed &amp;&amp; !is_blocked"/><Script code="error := limit - speed"/>
<ScriptCondition code="!(speed > 3) || mode != 'dock'"/><Script code="gain := speed > 2 ? 0.5 : 1" _skipIf="speed == 51"/>
<ScriptCondition code="(x - 1.5) * (x - 1.5) + y * y &lt; 9"/><Script code="label := mode .. '_1'"/>
<ScriptCondition code="speed + limit * 2 - 1 >= -50"/><Script code="offset := -x; total := offset + y"/>
<ScriptCondition code="(speed > 0 ? limit : 2) == limit"/><Script code="count += 1" _skipIf="speed == 54"/>
<ScriptCondition code="!is_blocked"/><Script code="error := limit - speed"/>
<ScriptCondition code="0 &lt; speed &lt; 10"/><Script code="gain := speed > 2 ? 0.5 : 1"/>
<ScriptCondition code="mode == 'auto' &amp;&amp; limit > speed &amp;&amp; !is_blocked"/><Script code="label := mode .. '_1'" _skipIf="speed == 57"/>
<ScriptCondition code="!(speed > 3) || mode != 'dock'"/><Script code="offset := -x; total := offset + y"/>
<Work/></ReactiveSequence></Sequence>
</BehaviorTree>
</root>
