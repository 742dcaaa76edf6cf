/** Whole-process measurements. A bench starts its cases, each in a process of its own. */
@NullMarked
package dev.tarn.bench.process;

import org.jspecify.annotations.NullMarked;
