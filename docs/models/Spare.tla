------------------------------- MODULE Spare -------------------------------
(* Purging the two kinds of page that no claim covers: a page of descriptors  *)
(* on which no chunk is described, and the tail of a chunk that is in use.    *)
(* native/src/space/units.c and purge.c. One unit; each step is one atomic    *)
(* operation, or work under the region's lock that nobody can see halfway.    *)
EXTENDS Naturals

CONSTANTS Nil, Flaw  \* "none", or the name of the rule that a broken variant drops

VARIABLES claimed, described,
          offered,    \* the tail's bit
          lock,       \* the region's; only the purger holds it for more than a step
          user, purger,
          wiped       \* a ghost: whether a purge has hit a page in use
vars == <<claimed, described, offered, lock, user, purger, wiped>>

Init == /\ claimed = FALSE /\ described = FALSE /\ offered = FALSE /\ lock = FALSE
        /\ user = "idle" /\ purger = "idle" /\ wiped = FALSE

Use(from, to) == user = from /\ user' = to /\ UNCHANGED <<lock, purger, wiped>>

Claim == Use("idle", "look") /\ claimed' = TRUE /\ UNCHANGED <<described, offered>>
Look == Use("look", IF described THEN "publish" ELSE "describe") /\ UNCHANGED <<claimed, described, offered>>
Describe == Use("describe", "publish") /\ ~lock /\ described' = TRUE /\ UNCHANGED <<claimed, offered>>
Publish == Use("publish", "live") /\ offered' = TRUE /\ UNCHANGED <<claimed, described>>

\* Before it grows into its tail, or is released and another chunk uses those pages.
LookAtTail == Use("live", IF offered THEN "withdraw" ELSE "grown") /\ UNCHANGED <<claimed, described, offered>>
Withdraw == /\ Use("withdraw", "grown") /\ (~lock \/ Flaw = "withdraw_without_lock")
            /\ offered' = FALSE /\ UNCHANGED <<claimed, described>>
Release == Use("grown", "idle") /\ claimed' = FALSE /\ UNCHANGED <<described, offered>>

Purge(from, to) == purger = from /\ purger' = to /\ UNCHANGED <<claimed, user>>

\* The first look, before the lock, only saves work.
ClearFlag == /\ Purge("idle", IF Flaw = "no_second_look" THEN "chosen" ELSE "second_look")
             /\ described /\ ~claimed /\ lock' = TRUE /\ described' = (Flaw = "no_second_look")
             /\ UNCHANGED <<offered, wiped>>
LateClear == Purge("chosen", "descriptors") /\ described' = FALSE /\ UNCHANGED <<offered, lock, wiped>>
SecondLook == /\ Purge("second_look", IF claimed THEN "idle" ELSE "descriptors")
              /\ described' = claimed /\ lock' = ~claimed /\ UNCHANGED <<offered, wiped>>
PurgeDescriptors == /\ Purge("descriptors", "idle") /\ lock' = FALSE
                    /\ wiped' = (wiped \/ user \notin {"idle", "look", "describe"})
                    /\ UNCHANGED <<described, offered>>

TakeTail == /\ Purge("idle", "tail") /\ offered /\ lock' = TRUE /\ offered' = (Flaw # "clear_before_purge")
            /\ UNCHANGED <<described, wiped>>
PurgeTail == /\ Purge("tail", "idle") /\ lock' = FALSE /\ offered' = FALSE
             /\ wiped' = (wiped \/ user \notin {"live", "withdraw"}) /\ UNCHANGED described

Next == \/ Claim \/ Look \/ Describe \/ Publish \/ LookAtTail \/ Withdraw \/ Release
        \/ ClearFlag \/ LateClear \/ SecondLook \/ PurgeDescriptors \/ TakeTail \/ PurgeTail
Spec == Init /\ [][Next]_vars

NoPageInUseIsPurged == ~wiped
=============================================================================
