<test-set><topic t_id="1" t_name="Bees"><reading-test r_id="1">
  <doc d_id="1">Ada keeps three hives behind the mill.</doc>
  <q q_id="1"><q_str>Who is the beekeeper?</q_str>
    <answer a_id="1">the miller</answer><answer a_id="2" correct="Yes">Ada</answer></q>
</reading-test></topic></test-set>
