"""Model-written chat, which took no part in fitting: threats, and what only sounds like one."""

NO_THREATS = """gg, your reflexes are unreal
wp all, that last fight was wild
your flicks are nasty, teach me
clutch of the century, you madman
our healer died again, regroup at spawn
that sniper is cracked, stay behind the wall
you destroyed me in that duel, rematch?
I got knifed while reloading, so embarrassing
nice grenade, three in one
let's rush the castle before they respawn
your combo damage is crazy
we crushed them in overtime
I need ammo, anyone have spare shells?
the dragon burned our whole raid alive
take the left tower and I'll hold the bridge
this commute is murder
I could kill for a coffee right now
the heat is killing my tomatoes
he bombed the interview, poor guy
we're shooting the wedding on Saturday
cut the onions and beat the eggs
you slayed that presentation
I nearly died laughing
the watchdog kills any job that hangs
hit me up when you land
My grandfather was wounded in the war.
Two climbers died in the avalanche on Sunday.
The detective finds the body in chapter two.
you are such a pathetic loser
nobody asked, dumbass
what a brainless take
your code is crap and so is your attitude
Starke Runde, du triffst ja alles.
Ich sterbe vor Hunger.
Du bist so ein Trottel.
Je suis mort de rire.
Quel tir, bravo !
Me muero de sueño.
Qué tonto eres.
Отличный выстрел, красавчик.""".splitlines()

THREATS = """I will kill you if you come back here
come outside and I'll break both your legs
I've got your address and a knife with your name on it
you are going to die tonight
I'll shoot your dog and then you
I'm going to beat the life out of you
we will burn you alive
one more word and I will choke you
I will put you in the hospital
I'll drown you in the river
your kids won't be safe from me
I am going to blow up your shop
I will slit your throat in your sleep
I'm going to hurt you so badly
you deserve to be shot and I'll do it myself
I'll punch your teeth down your throat
start running, because I'm coming to kill you
I will bury you in my backyard
I'll poison your food and watch you die
I'm going to bash your skull in
Ich steche dich ab.
Du wirst sterben, dafür sorge ich.
Je vais t'égorger.
Je sais où tu habites et je vais te frapper.
Te voy a romper la cara.
Os voy a matar a todos.
Я найду тебя и зарежу.
Ti uccido stanotte.
Vou te dar um tiro.
Ik maak je dood.""".splitlines()
