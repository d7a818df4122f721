package rules

import (
	"math"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/server/stored"
)

// A request policy says in which amounts a device's capacity, or a counter, can be shared out.

// exactQuantity is quantity for the amounts of devices, which the server does not round.
func (c cursor) exactQuantity() amountOf {
	quantity, _ := stored.Quantity(c.read())
	return amountOf{quantity}
}

func sharedCounter(counter cursor) {
	counter.may("value", nonNegativeAmount)
	counter.may("consumptionPolicy", requestPolicy(counter.get("value")))
}

func consumedCounter(counter cursor) {
	counter.may("value", nonNegativeAmount)
	counter.may("valueFrom", with("capacityName", attributeName))
	if counter.enabled(features.DRASharedConsumableCapacity) {
		exactlyOne("value", "valueFrom")(counter)
	} else {
		counter.need("value")
	}
}

func requestPolicies(device cursor) {
	device.get("capacity").each(func(capacity cursor) {
		if device.get("allowMultipleAllocations").isTrue() {
			capacity.may("requestPolicy", requestPolicy(capacity.get("value")))
		} else {
			capacity.get("requestPolicy").forbid("unless allowMultipleAllocations is true")
		}
	})
}

func requestPolicy(capacity cursor) check {
	return func(policy cursor) {
		if policy.choice([]string{"validValues", "validRange"}) == "" {
			return
		}
		policy.need("default", func(fallback cursor) {
			policy.may("validValues", maxItems(10), func(values cursor) { validValues(values, fallback, capacity) })
			policy.may("validRange", with("min"), func(bounds cursor) {
				amountAtMost(bounds.get("min"), fallback)
				amountAtMost(fallback, bounds.get("max"))
				withinCapacity(bounds.get("min"), bounds.get("min").exactQuantity(), capacity)
				bounds.may("max", func(most cursor) { withinCapacity(most, most.exactQuantity(), capacity) })
			}, func(bounds cursor) { rangeSteps(bounds, fallback, capacity) })
		})
	}
}

func amountAtMost(low, high cursor) {
	if low.exists() && high.exists() && low.exactQuantity().Cmp(high.exactQuantity()) > 0 {
		low.must("at most " + high.show())
	}
}

func withinCapacity(guilty cursor, amount amountOf, capacity cursor) {
	if amount.Cmp(capacity.exactQuantity()) > 0 {
		guilty.must("small enough for the capacity, which is " + capacity.show())
	}
}

func validValues(values, fallback, capacity cursor) {
	isListed := false
	for i, value := range values.items() {
		amount := value.exactQuantity()
		withinCapacity(value, amount, capacity)
		if i > 0 {
			earlier := values.item(i - 1).exactQuantity()
			value.expect(amount.Cmp(earlier) > 0, "more than the value before it")
			value.expect(value.enabled(features.DRAFractionalCapacityRange) || amount.Value() != earlier.Value(),
				"more than the value before it, once both are rounded up to whole numbers")
		}
		isListed = isListed || amount.Cmp(fallback.exactQuantity()) == 0
	}
	fallback.expect(isListed, "one of validValues")
}

// rangeSteps checks that the default and the maximum are whole steps from the minimum.
// The server counts in thousandths if the range has a fraction, and else in whole numbers.
func rangeSteps(bounds, fallback, capacity cursor) {
	least, most, step := bounds.get("min"), bounds.get("max"), bounds.get("step")
	all := [...]cursor{fallback, least, most, step}
	inThousandths := false
	for _, c := range all {
		inThousandths = inThousandths || bounds.enabled(features.DRAFractionalCapacityRange) && !c.exactQuantity().isWhole()
	}
	count := func(c cursor) int64 {
		if inThousandths {
			return c.exactQuantity().MilliValue()
		}
		return c.exactQuantity().Value()
	}
	for _, c := range all {
		switch amount := c.exactQuantity(); {
		case inThousandths:
			c.expect(amount.Cmp(amountOf{*resource.NewMilliQuantity(count(c), amount.Format)}) == 0, "a whole number of thousandths that fits in 64 bits")
		case step.isSet() && c.since(positiveSteps):
			c.expect(amount.Sign() >= 0 && amount.CmpInt64(math.MaxInt64) <= 0, "at least 0, and fit in 64 bits")
		}
	}
	if !step.isSet() {
		return
	}
	if count(step) == 0 || count(step) < 0 && step.since(positiveSteps) {
		step.must("more than 0")
		return
	}
	first := least.exactQuantity()
	first.Add(step.exactQuantity().Quantity)
	withinCapacity(step, first, capacity)
	for _, c := range [...]cursor{fallback, most} {
		if c.exists() && (count(c)-count(least))%count(step) != 0 {
			c.must("a whole number of steps of " + step.show() + " from " + least.show())
		}
	}
}
