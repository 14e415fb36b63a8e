<root BTCPP_format="4" main_tree_to_execute="Main">
<BehaviorTree ID="Main">
<Sequence><Script code="count := 0"/><ReactiveSequence>
<Script code="count := 1 - count"/>
<Fallback><ScriptCondition code="count == 0"/><Script code="key_0 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 1"/><Script code="key_1 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 0"/><Script code="key_2 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 1"/><Script code="key_3 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 0"/><Script code="key_4 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 1"/><Script code="key_5 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 0"/><Script code="key_6 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 1"/><Script code="key_7 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 0"/><Script code="key_8 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 1"/><Script code="key_9 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 0"/><Script code="key_10 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 1"/><Script code="key_11 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 0"/><Script code="key_12 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 1"/><Script code="key_13 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 0"/><Script code="key_14 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 1"/><Script code="key_15 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 0"/><Script code="key_16 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 1"/><Script code="key_17 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 0"/><Script code="key_18 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 1"/><Script code="key_19 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 0"/><Script code="key_20 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 1"/><Script code="key_21 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 0"/><Script code="key_22 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 1"/><Script code="key_23 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 0"/><Script code="key_24 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 1"/><Script code="key_25 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 0"/><Script code="key_26 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 1"/><Script code="key_27 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 0"/><Script code="key_28 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 1"/><Script code="key_29 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 0"/><Script code="key_30 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 1"/><Script code="key_31 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 0"/><Script code="key_32 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 1"/><Script code="key_33 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 0"/><Script code="key_34 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 1"/><Script code="key_35 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 0"/><Script code="key_36 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 1"/><Script code="key_37 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 0"/><Script code="key_38 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 1"/><Script code="key_39 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 0"/><Script code="key_40 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 1"/><Script code="key_41 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 0"/><Script code="key_42 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 1"/><Script code="key_43 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 0"/><Script code="key_44 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 1"/><Script code="key_45 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 0"/><Script code="key_46 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 1"/><Script code="key_47 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 0"/><Script code="key_48 := count"/></Fallback>
<Fallback><ScriptCondition code="count == 1"/><Script code="key_49 := count"/></Fallback>
<Work/>
</ReactiveSequence></Sequence>
</BehaviorTree>
</root>
