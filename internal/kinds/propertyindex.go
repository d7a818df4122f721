package kinds

import "hash/maphash"

// propertyIndex finds a property by name. Every walk does that for every field, so it is
// an open-addressed table with a hash that reads three bytes.
type propertyIndex struct {
	// slots holds one more than a property's position, or zero.
	slots []int32
}

// manyProperties is the number from which names may be alike enough to need a real hash.
const manyProperties = 128

var nameSeed = maphash.MakeSeed()

func newPropertyIndex(properties []Property) propertyIndex {
	size := 4
	for size < 2*len(properties) {
		size *= 2
	}
	index := propertyIndex{make([]int32, size)}
	for i := range properties {
		slot := hashName(properties[i].Name, len(properties)) & (size - 1)
		for index.slots[slot] != 0 {
			slot = (slot + 1) & (size - 1)
		}
		index.slots[slot] = int32(i + 1)
	}
	return index
}

func (x propertyIndex) find(properties []Property, name string) *Property {
	if len(x.slots) == 0 {
		return nil
	}
	mask := len(x.slots) - 1
	for slot := hashName(name, len(properties)) & mask; x.slots[slot] != 0; slot = (slot + 1) & mask {
		if property := &properties[x.slots[slot]-1]; property.Name == name {
			return property
		}
	}
	return nil
}

func hashName(name string, among int) int {
	if name == "" || among >= manyProperties {
		return int(maphash.String(nameSeed, name))
	}
	return len(name)*7 + int(name[0])*31 + int(name[len(name)/2])*5 + int(name[len(name)-1])
}
