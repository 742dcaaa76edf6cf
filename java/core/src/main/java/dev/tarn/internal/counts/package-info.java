/**
 * Counted nodes by address: headers, counts and slots. Model: docs/models/Nodes.tla.
 *
 * <p>To <em>hold</em> a node is to own one of its strong counts. A <em>guess</em> is an address
 * that was a node's once; it is safe to read, and {@link dev.tarn.internal.counts.Counts#acquire}
 * finds out what it is now.
 */
package dev.tarn.internal.counts;
