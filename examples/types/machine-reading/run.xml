<output run_id="anything"><topic t_id="1"><reading-test r_id="1">
  <question q_id="1" answered="YES"><answer a_id="2"/><reasoning>She keeps hives.</reasoning></question>
</reading-test></topic></output>
