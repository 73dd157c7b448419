package main

import (
	"strconv"
	"strings"
)

// readBack gives a value as the simulated API behind the resource would return it.
func readBack(urn string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			value[key] = readBack(urn, item)
		}
	case []any:
		for index, item := range value {
			value[index] = readBack(urn, item)
		}
	case float64:
		if strings.Contains(urn, ":SchedulingPolicy::") {
			return float64(float32(value))
		}
	case string:
		number, err := strconv.ParseFloat(value, 64)
		if err == nil && strings.Contains(urn, ":Service::") {
			return strconv.FormatFloat(number, 'f', 1, 64)
		}
		if err == nil && strings.Contains(urn, ":Application::") {
			return strconv.FormatFloat(number, 'f', 0, 64)
		}
	}
	return value
}
