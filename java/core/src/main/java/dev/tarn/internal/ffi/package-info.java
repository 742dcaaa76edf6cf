/** The way to C: the generated bindings, loading, critical downcalls and raw bytes. */
package dev.tarn.internal.ffi;
