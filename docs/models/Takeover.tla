------------------------------ MODULE Takeover ------------------------------
(* A trimmer takes a thread heap from its thread, and any thread may get it   *)
(* next: native/src/thread/gate.h, threads.c and trim.c. Each thread keeps    *)
(* trying the gate, since nobody tells it that the thread heap has moved on.  *)
(* Its stores pass through a store buffer, so its load of the key may         *)
(* overtake its store to `inside`, as on x86. membarrier drains all buffers   *)
(* until the kernel withdraws it; a gate that opens after that is fenced.     *)
EXTENDS Naturals, Sequences, FiniteSets

CONSTANTS Threads, Nil,
          Flaw  \* "none", or the name of the rule that a broken variant drops

VARIABLES inside,     \* for each thread, as others see it
          buffer,     \* for each thread: its stores to `inside` that others cannot see yet
          key,        \* "shut", "open" or "fenced"
          owner, unfenced,
          lock,       \* the roster's
          barriers,   \* whether the kernel still grants membarrier
          thread, trimmer
vars == <<inside, buffer, key, owner, unfenced, lock, barriers, thread, trimmer>>

Init == /\ inside = [t \in Threads |-> FALSE] /\ buffer = [t \in Threads |-> <<>>]
        /\ key = "shut" /\ owner = Nil /\ unfenced = FALSE /\ lock = FALSE /\ barriers = TRUE
        /\ thread = [t \in Threads |-> "idle"] /\ trimmer = "idle"

Go(t, from, to) == thread[t] = from /\ thread' = [thread EXCEPT ![t] = to]
Store(t, value) == Len(buffer[t]) < 3 /\ buffer' = [buffer EXCEPT ![t] = Append(@, value)]
DrainAll(ts) ==
    /\ inside' = [t \in Threads |-> IF t \in ts /\ buffer[t] # <<>> THEN buffer[t][Len(buffer[t])]
                                                                    ELSE inside[t]]
    /\ buffer' = [t \in Threads |-> IF t \in ts THEN <<>> ELSE buffer[t]]

Drain(t) == /\ buffer[t] # <<>>
            /\ inside' = [inside EXCEPT ![t] = Head(buffer[t])]
            /\ buffer' = [buffer EXCEPT ![t] = Tail(@)]
            /\ UNCHANGED <<key, owner, unfenced, lock, barriers, thread, trimmer>>

Withdraw == barriers' = FALSE /\ UNCHANGED <<inside, buffer, key, owner, unfenced, lock, thread, trimmer>>

-----------------------------------------------------------------------------
Enter(t) == /\ Go(t, "idle", "key") /\ Store(t, TRUE)
            /\ UNCHANGED <<inside, key, owner, unfenced, lock, barriers, trimmer>>

ReadKey(t) == /\ Go(t, "key", IF key = "open" \/ (key = "fenced" /\ buffer[t] = <<>>)
                              THEN "owner" ELSE "leave")
              /\ UNCHANGED <<inside, buffer, key, owner, unfenced, lock, barriers, trimmer>>

ReadOwner(t) == /\ Go(t, "owner", IF owner = t \/ Flaw = "no_owner_check" THEN "work" ELSE "leave")
                /\ UNCHANGED <<inside, buffer, key, owner, unfenced, lock, barriers, trimmer>>

Leave(t) == /\ Go(t, "work", "idle") \/ Go(t, "leave", "idle")
            /\ Store(t, FALSE)
            /\ UNCHANGED <<inside, key, owner, unfenced, lock, barriers, trimmer>>

\* The slow path, under the lock, whose atomics drain the buffer: the thread opens its own gate
\* again, or takes the thread heap from the pool. Either way it is then inside.
Attach(t) == /\ Go(t, "idle", "work") /\ buffer[t] = <<>>
             /\ ~lock \/ Flaw = "no_lock"
             /\ owner = t \/ (owner = Nil /\ trimmer # "dispose")
             /\ owner' = t /\ unfenced' = barriers /\ key' = IF barriers THEN "open" ELSE "fenced"
             /\ inside' = [inside EXCEPT ![t] = TRUE]
             /\ UNCHANGED <<buffer, lock, barriers, trimmer>>

-----------------------------------------------------------------------------
Step(from, to) == trimmer = from /\ trimmer' = to

Shut == /\ Step("idle", "fence") /\ owner # Nil /\ lock' = TRUE /\ key' = "shut"
        /\ UNCHANGED <<inside, buffer, owner, unfenced, barriers, thread>>

Fence == /\ Step("fence", "look")
         /\ IF barriers /\ Flaw # "no_membarrier" THEN DrainAll(Threads) ELSE UNCHANGED <<inside, buffer>>
         /\ unfenced' = (unfenced /\ ~barriers /\ Flaw # "trusts_withdrawn")
         /\ UNCHANGED <<key, owner, lock, barriers, thread>>

\* The kernel reports that the owner is off its core, which has drained its buffer.
SeenBlocked == /\ trimmer = "look" /\ DrainAll({owner}) /\ unfenced' = FALSE
               /\ UNCHANGED <<key, owner, lock, barriers, thread, trimmer>>

\* Emptying the thread heap needs no lock.
Take == /\ Step("look", "dispose") /\ ~unfenced /\ (~inside[owner] \/ Flaw = "no_busy_check")
        /\ owner' = Nil /\ lock' = FALSE
        /\ UNCHANGED <<inside, buffer, key, unfenced, barriers, thread>>

\* A trim that does not wait leaves the gate shut.
Skip == /\ Step("look", "idle") /\ lock' = FALSE
        /\ UNCHANGED <<inside, buffer, key, owner, unfenced, barriers, thread>>

Pool == Step("dispose", "idle") /\ UNCHANGED <<inside, buffer, key, owner, unfenced, lock, barriers, thread>>

Next == \/ \E t \in Threads : Drain(t) \/ Enter(t) \/ ReadKey(t) \/ ReadOwner(t) \/ Leave(t) \/ Attach(t)
        \/ Withdraw \/ Shut \/ Fence \/ SeenBlocked \/ Take \/ Skip \/ Pool

Spec == Init /\ [][Next]_vars

-----------------------------------------------------------------------------
\* Two parties on one stack would hand a block out twice, or purge a live one.
Exclusive == Cardinality({t \in Threads : thread[t] = "work"}) + (IF trimmer = "dispose" THEN 1 ELSE 0) <= 1
=============================================================================
