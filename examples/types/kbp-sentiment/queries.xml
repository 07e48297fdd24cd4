<queries>
  <query id="Q1">
    <name>Port Averlin</name>
    <docid>D1</docid> <beg>5</beg> <end>16</end>
    <enttype>GPE</enttype>
    <slot>pos-towards</slot>
    <nodeid>NIL0001</nodeid>
  </query>
</queries>
