package funcs

import (
	"math/big"
	"net"
	"strconv"

	"github.com/apparentlymart/go-cidr/cidr"

	"github.com/morphcheck/morphcheck/internal/terraform/partial"
)

func cidrnetmask(c *call, texts []string) *partial.Value {
	_, network, err := net.ParseCIDR(texts[0])
	if err != nil || network.IP.To4() == nil {
		return c.refuse()
	}
	return partial.String(net.IP(network.Mask).String(), c.pos)
}

func cidrhost(c *call, texts []string) *partial.Value {
	_, network, err := net.ParseCIDR(texts[0])
	number, whole := new(big.Int).SetString(texts[1], 10)
	if err != nil || !whole {
		return c.refuse()
	}
	host, err := cidr.HostBig(network, number)
	if err != nil {
		return c.refuse()
	}
	return partial.String(host.String(), c.pos)
}

func cidrsubnet(c *call, texts []string) *partial.Value {
	_, network, err := net.ParseCIDR(texts[0])
	bits, bitsErr := strconv.ParseUint(texts[1], 10, 8)
	number, whole := new(big.Int).SetString(texts[2], 10)
	if err != nil || bitsErr != nil || !whole || number.Sign() < 0 || number.BitLen() > int(bits) {
		return c.refuse()
	}
	subnet, err := cidr.SubnetBig(network, int(bits), number)
	if err != nil {
		return c.refuse()
	}
	return partial.String(subnet.String(), c.pos)
}
