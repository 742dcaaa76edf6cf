------------------------------ MODULE Settling ------------------------------
(* A scrub passes over settled chunks, so no free into one may go unnoticed:  *)
(* native/src/chunk/custody.c. One chunk; each step is one atomic operation.  *)
EXTENDS Naturals

CONSTANTS Freers, Nil, Flaw  \* "none", or the name of the rule that a broken variant drops

VARIABLES place,      \* "orphans", "settled", "owned", or "hand": the scrub's
          settled, disturbed,
          remote,     \* whether a freed block waits to be collected
          freer, scrub
vars == <<place, settled, disturbed, remote, freer, scrub>>

Init == /\ place = "orphans" /\ settled = FALSE /\ disturbed = FALSE /\ remote = FALSE
        /\ freer = [f \in Freers |-> "idle"] /\ scrub = "idle"

Go(f, from, to) == freer[f] = from /\ freer' = [freer EXCEPT ![f] = to]

Publish(f) == Go(f, "idle", "look") /\ remote' = TRUE /\ UNCHANGED <<place, settled, disturbed, scrub>>
Look(f) == /\ Go(f, "look", IF settled THEN "check" ELSE "idle")
           /\ UNCHANGED <<place, settled, disturbed, remote, scrub>>
Check(f) == /\ Go(f, "check", IF disturbed THEN "idle" ELSE "raise")
            /\ UNCHANGED <<place, settled, disturbed, remote, scrub>>
Raise(f) == Go(f, "raise", "idle") /\ disturbed' = TRUE /\ UNCHANGED <<place, settled, remote, scrub>>

Adopt == /\ place \in {"orphans", "settled"} /\ place' = "owned" /\ settled' = FALSE
         /\ UNCHANGED <<disturbed, remote, freer, scrub>>
Abandon == place = "owned" /\ place' = "orphans" /\ UNCHANGED <<settled, disturbed, remote, freer, scrub>>

Step(from, to) == scrub = from /\ scrub' = to
First == IF Flaw = "collect_first" THEN "collect" ELSE "flag"

TakeOrphan == /\ Step("idle", First) /\ place = "orphans" /\ place' = "hand"
              /\ UNCHANGED <<settled, disturbed, remote, freer>>

Calm == /\ disturbed /\ disturbed' = FALSE
        /\ Step("idle", "detach") \/ (Flaw = "calm_with_chunk_in_hand" /\ Step("push", "push"))
        /\ UNCHANGED <<place, settled, remote, freer>>

Detach == /\ IF place = "settled" THEN Step("detach", First) /\ place' = "hand"
                                  ELSE Step("detach", "idle") /\ UNCHANGED place
          /\ UNCHANGED <<settled, disturbed, remote, freer>>

Flag == /\ Step("flag", IF First = "flag" THEN "collect" ELSE "push") /\ settled' = TRUE
        /\ UNCHANGED <<place, disturbed, remote, freer>>

Collect == /\ Step("collect", IF First = "flag" THEN "push" ELSE "flag") /\ remote' = FALSE
           /\ UNCHANGED <<place, settled, disturbed, freer>>

\* It settles if all its free pages were purged.
Push == /\ Step("push", "idle") /\ settled' \in BOOLEAN
        /\ place' = IF settled' THEN "settled" ELSE "orphans"
        /\ UNCHANGED <<disturbed, remote, freer>>

Next == \/ \E f \in Freers : Publish(f) \/ Look(f) \/ Check(f) \/ Raise(f)
        \/ Adopt \/ Abandon \/ TakeOrphan \/ Calm \/ Detach \/ Flag \/ Collect \/ Push
Spec == Init /\ [][Next]_vars

NoFreeIsOverlooked == place = "settled" /\ remote =>
    disturbed \/ scrub = "detach" \/ \E f \in Freers : freer[f] # "idle"
=============================================================================
