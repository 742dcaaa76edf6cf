-------------------------------- MODULE Runs --------------------------------
(* The tree that finds runs of free units: native/src/space/runs.c. Node 1 is *)
(* the root, and 2 and 3 are the leaves of two groups, each with a free run   *)
(* or not. Threads claim, release and refresh; each step is one load or       *)
(* store. The tree may promise too much, but at rest never too little.        *)
EXTENDS Naturals

CONSTANTS Threads, Nil, Flaw  \* "none", or the name of the rule that a broken variant drops

Leaves == {2, 3}

VARIABLES free, tree, thread
vars == <<free, tree, thread>>

Idle == [pc |-> "idle", node |-> 0, due |-> FALSE, stored |-> FALSE]
Init == /\ free = [g \in Leaves |-> TRUE] /\ tree = [n \in 1..3 |-> TRUE]
        /\ thread = [t \in Threads |-> Idle]

At(t, pc) == thread[t].pc = pc
Become(t, r) == thread' = [thread EXCEPT ![t] = r]
Refreshing(n) == [Idle EXCEPT !.pc = "read", !.node = n]
After(me) == IF me.stored /\ me.node > 1 THEN Refreshing(1) ELSE Idle

Claim(t, g) == At(t, "idle") /\ free' = [free EXCEPT ![g] = FALSE] /\ UNCHANGED <<tree, thread>>
Release(t, g) == At(t, "idle") /\ free' = [free EXCEPT ![g] = TRUE] /\ Become(t, Refreshing(g)) /\ UNCHANGED tree
Misled(t, g) == At(t, "idle") /\ Become(t, Refreshing(g)) /\ UNCHANGED <<free, tree>>

Read(t) == LET me == thread[t] IN
    /\ At(t, "read") /\ UNCHANGED <<free, tree>>
    /\ Become(t, IF me.node = 1 THEN [me EXCEPT !.pc = "read_right", !.due = tree[2]]
                                ELSE [me EXCEPT !.pc = "compare", !.due = free[me.node]])

ReadRight(t) == /\ At(t, "read_right") /\ UNCHANGED <<free, tree>>
                /\ Become(t, [thread[t] EXCEPT !.pc = "compare", !.due = @ \/ tree[3]])

Compare(t) == LET me == thread[t] IN
    /\ At(t, "compare") /\ UNCHANGED <<free, tree>>
    /\ Become(t, IF tree[me.node] = me.due THEN After(me) ELSE [me EXCEPT !.pc = "store", !.stored = TRUE])

Store(t) == LET me == thread[t] IN
    /\ At(t, "store") /\ tree' = [tree EXCEPT ![me.node] = me.due] /\ UNCHANGED free
    /\ Become(t, IF Flaw = "no_second_look" THEN After(me) ELSE [me EXCEPT !.pc = "read"])

Next == \E t \in Threads : \/ \E g \in Leaves : Claim(t, g) \/ Release(t, g) \/ Misled(t, g)
                           \/ Read(t) \/ ReadRight(t) \/ Compare(t) \/ Store(t)
Spec == Init /\ [][Next]_vars

NoRunIsHidden == (\A t \in Threads : At(t, "idle")) => \A g \in Leaves : free[g] => tree[g] /\ tree[1]
=============================================================================
