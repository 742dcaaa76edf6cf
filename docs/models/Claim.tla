------------------------------- MODULE Claim -------------------------------
(* Claiming, releasing and purging runs of units, as native/src/space/units.c      *)
(* implements it. Each step is one atomic operation. A run may span two      *)
(* words of the bitmap; it is claimed word by word, and rolled back if a     *)
(* later word is lost. Each thread asks for its own stride.                  *)
EXTENDS Naturals, FiniteSets

CONSTANTS Nil, Flaw  \* Flaw: "none", or the name of the rule that a broken variant drops

Units == 0..3
WordOf(u) == u \div 2
Threads == {1, 2, 3}  \* two allocate, and one purges
Purger == 3

VARIABLES claimed,  \* the bitmap
          back,     \* for each unit: its published back offset, or Nil
          bytes,    \* for each unit: the thread whose data it holds, or Nil
          thread
vars == <<claimed, back, bytes, thread>>

Idle == [pc |-> "idle", first |-> 0, run |-> {}, won |-> {}, rest |-> {}]
Init == /\ claimed = {} /\ back = [u \in Units |-> Nil] /\ bytes = [u \in Units |-> Nil]
        /\ thread = [t \in Threads |-> Idle]

At(t, pc) == thread[t].pc = pc
Become(t, r) == thread' = [thread EXCEPT ![t] = r]
Enter(t, pc, rest) == Become(t, [thread[t] EXCEPT !.pc = pc, !.rest = rest])
Least(s) == CHOOSE x \in s : \A y \in s : x <= y
FirstWord(s) == {u \in s : WordOf(u) = WordOf(Least(s))}

\* The scan reads the bitmap without claiming, so what it found may be taken by now.
Scan(t) ==
    /\ At(t, "idle")
    /\ \E first \in Units, stride \in (IF t = 1 THEN {1, 3} ELSE {2}) :
         LET run == first..(first + stride - 1) IN
         /\ run \subseteq Units \ claimed
         /\ Become(t, [Idle EXCEPT !.first = first, !.run = run, !.rest = run,
                !.pc = IF t = Purger /\ Flaw = "purge_without_claim" THEN "purge"
                       ELSE IF t # Purger /\ Flaw = "publish_before_cas" THEN "speculate" ELSE "cas"])
    /\ UNCHANGED <<claimed, back, bytes>>

Cas(t) == LET me == thread[t]  bits == FirstWord(me.rest) IN
    /\ At(t, "cas") /\ UNCHANGED <<back, bytes>>
    /\ IF bits \cap claimed # {} THEN Enter(t, "unclaim", {}) /\ UNCHANGED claimed
       ELSE /\ claimed' = claimed \cup bits
            /\ Become(t, [me EXCEPT !.won = @ \cup bits,
                   !.rest = IF me.rest = bits THEN me.run ELSE @ \ bits,
                   !.pc = IF me.rest # bits THEN "cas" ELSE IF t = Purger THEN "purge"
                          ELSE IF Flaw = "publish_before_cas" THEN "use" ELSE "publish"])

\* One store to the lowest unit word that is left, and then on to `next`.
StoreWord(t, pc, value, next) == LET me == thread[t]  u == Least(me.rest) IN
    /\ At(t, pc) /\ UNCHANGED <<claimed, bytes>>
    /\ back' = [back EXCEPT ![u] = IF value = Nil THEN Nil ELSE u - me.first]
    /\ IF me.rest = {u} THEN Enter(t, next, me.run) ELSE Enter(t, pc, me.rest \ {u})

Fill(t, pc, value, next) ==
    /\ At(t, pc) /\ Enter(t, next, thread[t].run) /\ UNCHANGED <<claimed, back>>
    /\ bytes' = [u \in Units |-> IF u \in thread[t].run THEN value ELSE bytes[u]]

Free(t) == Fill(t, "live", Nil, IF Flaw = "unclaim_before_clear" THEN "unclaim_early" ELSE "clear")

UnclaimEarly(t) == /\ At(t, "unclaim_early") /\ claimed' = claimed \ thread[t].won
                   /\ Become(t, [thread[t] EXCEPT !.pc = "clear", !.won = {}]) /\ UNCHANGED <<back, bytes>>

Unclaim(t) == LET won == thread[t].won IN
    /\ At(t, "unclaim") /\ UNCHANGED <<back, bytes>>
    /\ IF won = {} THEN Become(t, Idle) /\ UNCHANGED claimed
       ELSE /\ claimed' = claimed \ FirstWord(won)
            /\ Become(t, [thread[t] EXCEPT !.won = @ \ FirstWord(won)])

Next == \E t \in Threads :
    \/ Scan(t) \/ Cas(t) \/ Free(t) \/ UnclaimEarly(t) \/ Unclaim(t)
    \/ StoreWord(t, "speculate", TRUE, "cas") \/ StoreWord(t, "publish", TRUE, "use")
    \/ StoreWord(t, "clear", Nil, "unclaim")
    \/ Fill(t, "use", t, "live") \/ Fill(t, "purge", Nil, "unclaim")

Spec == Init /\ [][Next]_vars

NoUnitClaimedTwice == \A s, t \in Threads : s # t => thread[s].won \cap thread[t].won = {}
NoUnitLost == claimed = UNION {thread[t].won : t \in Threads}
BackOffsetsAreRight == \A t \in Threads : At(t, "live") =>
    \A u \in thread[t].run : back[u] = u - thread[t].first
LiveBytesSurvive == \A t \in Threads : At(t, "live") => \A u \in thread[t].run : bytes[u] = t
=============================================================================
