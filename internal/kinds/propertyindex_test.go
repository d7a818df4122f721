package kinds

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryPropertyIsFoundAndNoOther(t *testing.T) {
	for _, count := range []int{0, 1, 2, 100, 5000} {
		properties := []Property{{Name: ""}}
		for i := range count {
			properties = append(properties, Property{Name: fmt.Sprintf("a%04da", i)}) // many collide
		}
		index := newPropertyIndex(properties)
		for i := range properties {
			assert.Same(t, &properties[i], index.find(properties, properties[i].Name))
		}
		assert.Nil(t, index.find(properties, "a9999a"))
	}
	assert.Nil(t, propertyIndex{}.find(nil, "a"))
}
