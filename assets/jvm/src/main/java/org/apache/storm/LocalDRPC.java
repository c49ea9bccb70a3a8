package org.apache.storm;

import stormglass.services.DrpcStandIn;

/** Hides Storm's class of this name, so that its requests are the run's. */
@SuppressWarnings("try")
public class LocalDRPC extends DrpcStandIn {
    public LocalDRPC() {}
}
