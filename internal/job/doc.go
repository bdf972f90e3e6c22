// Package job has one package for each command. A job is only wiring: it reads
// through load or source, has a pure package judge, and leaves writing to apply.
//
// The tests here run whole jobs against the fakes.
package job
