------------------------------- MODULE Handle -------------------------------
(* One ByteBuf, which any threads retain, release, grow and shrink in any     *)
(* mix, rightly or not. java/netty/src/main/java/dev/tarn/netty/TarnByteBuf.  *)
(* Blocks are numbered as they are allocated, and block n has room for n.     *)
EXTENDS Naturals, FiniteSets

CONSTANTS Nil, Threads, Flaw  \* "none", or the name of the rule that a broken variant drops

MaxBlock == 4

VARIABLES count, resized,  \* one word; a count of 0 is final
          monitor, address, capacity,
          last,            \* the newest block
          frees,           \* a ghost: how often each block was freed
          pc, old, new
vars == <<count, resized, monitor, address, capacity, last, frees, pc, old, new>>

Init == /\ count = 1 /\ resized = FALSE /\ monitor = Nil /\ address = 1 /\ capacity = 1
        /\ last = 1 /\ frees = [b \in 1..MaxBlock |-> 0]
        /\ pc = [t \in Threads |-> "idle"] /\ old = [t \in Threads |-> 0] /\ new = old

Go(t, from, to) == pc[t] = from /\ pc' = [pc EXCEPT ![t] = to]
Unlock(t) == monitor' = IF monitor = t THEN Nil ELSE monitor
Free(b) == frees' = [frees EXCEPT ![b] = @ + 1]

Retain(t) == /\ Go(t, "idle", "idle") /\ count = 1 /\ count' = 2
             /\ UNCHANGED <<resized, monitor, address, capacity, last, frees, old, new>>
Release(t) == /\ count > 0 /\ count' = count - 1
              /\ Go(t, "idle", IF count > 1 THEN "idle"
                               ELSE IF resized /\ Flaw # "release_ignores_mark" THEN "wait" ELSE "free")
              /\ UNCHANGED <<resized, monitor, address, capacity, last, frees, old, new>>
Wait(t) == /\ Go(t, "wait", "free") /\ monitor = Nil /\ monitor' = t
           /\ UNCHANGED <<count, resized, address, capacity, last, frees, old, new>>
FreeLast(t) == /\ Go(t, "free", "idle") /\ Free(address) /\ Unlock(t)
               /\ UNCHANGED <<count, resized, address, capacity, last, old, new>>

Lock(t) == /\ Go(t, "idle", "look") /\ (monitor = Nil \/ Flaw = "no_monitor") /\ monitor' = t
           /\ UNCHANGED <<count, resized, address, capacity, last, frees, old, new>>
\* The CAS fails if the count has ended since the look.
Look(t) == /\ Go(t, "look", IF count = 0 THEN "unlock" ELSE "mark")
           /\ UNCHANGED <<count, resized, monitor, address, capacity, last, frees, old, new>>
Mark(t) == /\ Go(t, "mark", IF count = 0 /\ ~resized /\ Flaw # "mark_apart_from_count" THEN "unlock" ELSE "resize")
           /\ resized' = (resized \/ count > 0)
           /\ UNCHANGED <<count, monitor, address, capacity, last, frees, old, new>>
Shrink(t) == /\ Go(t, "resize", "unlock") /\ capacity' = 0
             /\ UNCHANGED <<count, resized, monitor, address, last, frees, old, new>>
Allocate(t) == /\ Go(t, "resize", "free_old") /\ last < MaxBlock /\ last' = last + 1
               /\ old' = [old EXCEPT ![t] = address] /\ new' = [new EXCEPT ![t] = last + 1]
               /\ UNCHANGED <<count, resized, monitor, address, capacity, frees>>
FreeOld(t) == /\ Go(t, "free_old", "move") /\ Free(old[t])
              /\ UNCHANGED <<count, resized, monitor, address, capacity, last, old, new>>
Move(t) == /\ Go(t, "move", "widen") /\ address' = new[t]
           /\ UNCHANGED <<count, resized, monitor, capacity, last, frees, old, new>>
Widen(t) == /\ Go(t, "widen", "unlock") /\ capacity' = new[t]
            /\ UNCHANGED <<count, resized, monitor, address, last, frees, old, new>>
Leave(t) == /\ Go(t, "unlock", "idle") /\ Unlock(t)
            /\ UNCHANGED <<count, resized, address, capacity, last, frees, old, new>>

Next == \E t \in Threads : \/ Retain(t) \/ Release(t) \/ Wait(t) \/ FreeLast(t) \/ Lock(t) \/ Look(t)
                           \/ Mark(t) \/ Shrink(t) \/ Allocate(t) \/ FreeOld(t) \/ Move(t) \/ Widen(t)
                           \/ Leave(t)
Spec == Init /\ [][Next]_vars

NoBlockIsFreedTwice == \A b \in 1..MaxBlock : frees[b] <= 1
CapacityFitsTheBlock == capacity <= address
NoBlockIsLost == (\A t \in Threads : pc[t] = "idle") =>
                   {b \in 1..last : frees[b] = 0} = IF count = 0 THEN {} ELSE {address}
=============================================================================
