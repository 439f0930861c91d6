import { startPage } from "./app/start";
import { keepOffline } from "./hosting/offline";
import { createStagedRemat } from "./hosting/staged";

keepOffline(startPage(createStagedRemat()));
