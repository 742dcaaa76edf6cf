---------------------------- MODULE StripedQueue ----------------------------
(* One stripe of dev.tarn.internal.counts.AddressQueue, which carries the deferred    *)
(* releases and the candidates. A producer claims a cell with a CAS. A drain *)
(* detaches the segments and then seals the first empty cell, so that a      *)
(* producer that stalled on a detached segment starts over on a new one.     *)
EXTENDS Naturals, Sequences

CONSTANTS Producers, Drainers, Nil,
          Flaw  \* "none", or the name of the rule that a broken variant drops

Cells == 2
Empty == "empty"
Sealed == "sealed"

VARIABLES segments,  \* all that were ever made: their cells, and the index of the one before
          newest,    \* 0 for none
          thread, taken
vars == <<segments, newest, thread, taken>>

Init == /\ segments = <<>> /\ newest = 0 /\ taken = <<>>
        /\ thread = [t \in Producers \cup Drainers |-> [pc |-> "start", at |-> 0, cell |-> 1, rounds |-> 2]]

Move(t, pc, at, cell) == thread' = [thread EXCEPT ![t] = [@ EXCEPT !.pc = pc, !.at = at, !.cell = cell]]
EndRound(t) == thread' = [thread EXCEPT ![t] = [pc |-> "start", at |-> 0, cell |-> 1, rounds |-> @.rounds - 1]]
Item(p) == <<p, thread[p].rounds>>
Cell(t) == segments[thread[t].at].cells[thread[t].cell]
Write(t, value) == segments' = [segments EXCEPT ![thread[t].at].cells[thread[t].cell] = value]

Add(p) == LET me == thread[p] IN
  /\ UNCHANGED taken
  /\ \/ /\ me.pc = "start" /\ me.rounds > 0 /\ UNCHANGED <<segments, newest>>
        /\ Move(p, IF newest = 0 THEN "append" ELSE "claim", newest, 1)
     \/ /\ me.pc = "claim" /\ UNCHANGED newest
        /\ IF Cell(p) = <<Empty>> THEN Write(p, <<"item", Item(p)>>) /\ EndRound(p)
           ELSE /\ UNCHANGED segments
                /\ IF Cell(p) = <<Sealed>> THEN Move(p, "start", 0, 1)
                   ELSE Move(p, IF me.cell = Cells THEN "append" ELSE "claim", me.at, me.cell + 1)
     \/ /\ me.pc = "append"
        /\ IF newest # me.at THEN Move(p, "start", 0, 1) /\ UNCHANGED <<segments, newest>>
           ELSE /\ segments' = Append(segments, [cells |-> <<<<"item", Item(p)>>, <<Empty>>>>, before |-> me.at])
                /\ newest' = Len(segments') /\ EndRound(p)

Drain(d) == LET me == thread[d] IN
  \/ /\ me.pc = "start" /\ me.rounds > 0 /\ newest # 0
     /\ newest' = 0 /\ Move(d, "read", newest, 1) /\ UNCHANGED <<segments, taken>>
  \/ /\ me.pc = "read" /\ UNCHANGED newest
     /\ taken' = IF Cell(d) = <<Empty>> THEN taken ELSE Append(taken, Cell(d)[2])
     /\ IF Cell(d) = <<Empty>> /\ Flaw # "no_seal" THEN Write(d, <<Sealed>>) ELSE UNCHANGED segments
     /\ IF Cell(d) # <<Empty>> /\ me.cell < Cells THEN Move(d, "read", me.at, me.cell + 1)
        ELSE IF segments[me.at].before # 0 THEN Move(d, "read", segments[me.at].before, 1)
        ELSE EndRound(d)

Next == (\E p \in Producers : Add(p)) \/ (\E d \in Drainers : Drain(d)) \/ UNCHANGED vars
Spec == Init /\ [][Next]_vars

RECURSIVE Waiting(_)
Waiting(s) == IF s = 0 THEN {} ELSE
    {segments[s].cells[i][2] : i \in {j \in 1..Cells : segments[s].cells[j][1] = "item"}}
    \cup Waiting(segments[s].before)

NoneTakenTwice == \A i, j \in DOMAIN taken : taken[i] = taken[j] => i = j
NoneLost == (\A d \in Drainers : thread[d].pc = "start") =>
    \A p \in Producers : \A round \in (thread[p].rounds + 1)..2 :
        <<p, round>> \in Waiting(newest) \cup {taken[i] : i \in DOMAIN taken}
=============================================================================
