/** Looks into another JVM on this machine. */
@NullMarked
package dev.tarn.cli.inspect;

import org.jspecify.annotations.NullMarked;
