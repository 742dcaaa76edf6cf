/** What measurements share: contenders, sizes, child processes and taking turns. */
@NullMarked
package dev.tarn.bench.harness;

import org.jspecify.annotations.NullMarked;
