------------------------------- MODULE Lookup -------------------------------
(* lookup_chunk and block_seize (native/src/space/lookup.h) against a unit that is  *)
(* recycled again and again. Each step is one atomic operation. The readers   *)
(* free addresses that they have no right to, as a double free does. Without  *)
(* the acquire fence, a reader's second read of the word may be satisfied     *)
(* before its reads of the fields.                                            *)
EXTENDS Naturals

CONSTANTS Readers, Nil, Flaw  \* "none", or the name of the rule that a broken variant drops

Lives == 3
Serial(life) == IF Flaw = "serial_wraps" THEN ((life - 1) % 2) + 1 ELSE life

VARIABLES word,    \* the serial, or 0
          fields,  \* each holds the number of the life that wrote it
          flag,    \* the one block's live flag
          life, writer, reader
vars == <<word, fields, flag, life, writer, reader>>

Fields == {"heap", "size"}
Idle == [pc |-> "first", seen |-> 0, copy |-> [f \in Fields |-> 0], reread |-> FALSE,
         life |-> 0, seized |-> 0]  \* the last two are ghosts

Init == /\ word = 0 /\ fields = [f \in Fields |-> 0] /\ flag = FALSE /\ life = 0
        /\ writer = "claim" /\ reader = [r \in Readers |-> Idle]

Step(from, to) == writer = from /\ writer' = to
\* The block is free once a free has won for good, and only then can the chunk be released.
Freed == ~flag /\ \A r \in Readers : reader[r].seized # life \/ reader[r].pc = "freed"

Recycle ==
  /\ UNCHANGED reader
  /\ \/ Step("claim", "heap") /\ life < Lives /\ life' = life + 1 /\ UNCHANGED <<word, fields, flag>>
     \/ Step("heap", "size") /\ fields' = [fields EXCEPT !.heap = life] /\ UNCHANGED <<word, flag, life>>
     \/ Step("size", "publish") /\ fields' = [fields EXCEPT !.size = life] /\ UNCHANGED <<word, flag, life>>
     \/ Step("publish", "hand_out") /\ word' = Serial(life) /\ UNCHANGED <<fields, flag, life>>
     \/ Step("hand_out", "live") /\ flag' = TRUE /\ UNCHANGED <<word, fields, life>>
     \/ Step("live", "claim") /\ Freed /\ word' = 0 /\ UNCHANGED <<fields, flag, life>>

Read(r) == LET me == reader[r]  Become(new) == reader' = [reader EXCEPT ![r] = new]
               copied == \A f \in Fields : me.copy[f] # 0 IN
  /\ UNCHANGED <<word, fields, life, writer>>
  /\ \/ /\ me.pc = "first" /\ word # 0 /\ UNCHANGED flag
        /\ Become([Idle EXCEPT !.pc = "copy", !.seen = word, !.life = life])
     \/ /\ me.pc = "copy" /\ UNCHANGED flag
        /\ \/ \E f \in Fields : me.copy[f] = 0 /\ Become([me EXCEPT !.copy[f] = fields[f]])
           \/ /\ ~me.reread /\ (copied \/ Flaw = "no_acquire_fence")
              /\ Become(IF word = me.seen \/ Flaw = "no_second_read" THEN [me EXCEPT !.reread = TRUE] ELSE Idle)
           \/ copied /\ me.reread /\ Become([me EXCEPT !.pc = "seize"])
     \/ /\ me.pc = "seize" /\ flag' = FALSE
        /\ Become(IF flag THEN [me EXCEPT !.pc = "third", !.seized = life] ELSE Idle)
     \/ /\ me.pc = "third" /\ UNCHANGED flag
        /\ Become([me EXCEPT !.pc = IF word = me.seen \/ Flaw = "no_third_read" THEN "freed" ELSE "undo"])
     \/ me.pc = "undo" /\ flag' = TRUE /\ Become(Idle)
     \/ me.pc = "freed" /\ UNCHANGED flag /\ Become(Idle)

Next == Recycle \/ \E r \in Readers : Read(r)
Spec == Init /\ [][Next]_vars

ViewIsOfOneLife == \A r \in Readers : reader[r].pc = "seize" =>
    \A f \in Fields : reader[r].copy[f] = reader[r].life
FreesWhatItLookedUp == \A r \in Readers : reader[r].pc = "freed" => reader[r].seized = reader[r].life
=============================================================================
