/**
 * The concurrent cycle collector. Model: docs/models/Nodes.tla.
 *
 * <p>A <em>candidate</em> is a node that lost a reference and survived. A collection
 * <em>captures</em> what its candidates reach, <em>judges</em> each strongly connected component,
 * and <em>commits</em>. The scheme follows Nim's YRC, which builds on Bacon and Rajan.
 */
package dev.tarn.internal.cycles;
