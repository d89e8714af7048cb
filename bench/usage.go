package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
)

// usage is measured for the whole machine, site included, because browsers'
// processes leave their parents and would escape any other count.
type usage struct {
	wall, cpu time.Duration
	memory    int64 // peak anonymous and shared memory, above that at the start
}

func measure(work func() error) (usage, error) {
	busyBefore, err := busyTime()
	if err != nil {
		return usage{}, err
	}
	var used usage
	idle, done, began := memoryInUse(), make(chan error), time.Now()
	go func() { done <- work() }()
	for tick := time.Tick(25 * time.Millisecond); ; {
		select {
		case <-tick:
			used.memory = max(used.memory, memoryInUse()-idle)
		case workErr := <-done:
			used.wall = time.Since(began)
			busyAfter, err := busyTime()
			used.cpu = busyAfter - busyBefore
			return used, errors.Join(workErr, err)
		}
	}
}

func busyTime() (time.Duration, error) {
	const tick = 10 * time.Millisecond
	text, err := os.ReadFile("/proc/stat")
	if err != nil {
		return 0, err
	}
	var user, nice, system, idle, waiting, interrupts, softInterrupts time.Duration
	_, err = fmt.Sscanf(string(text), "cpu %d %d %d %d %d %d %d", &user, &nice, &system, &idle, &waiting, &interrupts, &softInterrupts)
	return (user + nice + system + interrupts + softInterrupts) * tick, err
}

func memoryInUse() (bytes int64) {
	text, _ := os.ReadFile("/proc/meminfo")
	for line := range strings.Lines(string(text)) {
		var name string
		var kilobytes int64
		if _, _ = fmt.Sscan(line, &name, &kilobytes); name == "AnonPages:" || name == "Shmem:" {
			bytes += kilobytes << 10
		}
	}
	return bytes
}
